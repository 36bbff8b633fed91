#pragma once

#include <bit>

#include "math/lanes.hpp"

namespace karyon::detail::math {

/// A vector of two registers. GCC would move one of its own through the stack, in small pieces.
template <class T>
struct TwoVectors {
  Vector<T> low;
  Vector<T> high;

  KARYON_INLINE friend TwoVectors operator+(const TwoVectors& a, const TwoVectors& b) {
    return {a.low + b.low, a.high + b.high};
  }
  KARYON_INLINE friend TwoVectors operator*(const TwoVectors& a, const TwoVectors& b) {
    return {a.low * b.low, a.high * b.high};
  }
  KARYON_INLINE friend TwoVectors operator-(T a, const TwoVectors& b) {
    return {a - b.low, a - b.high};
  }
  KARYON_INLINE TwoVectors operator&(T mask) const { return {low & mask, high & mask}; }
  KARYON_INLINE TwoVectors operator>>(int bits) const { return {low >> bits, high >> bits}; }
  KARYON_INLINE void operator+=(const TwoVectors& other) { *this = *this + other; }
};

/// The counterpart of OneLane. Its vectors may be half a register, or two.
template <int Count>
struct VectorLanes {
  static constexpr int count = Count;

  template <class T>
  static constexpr bool takes_two = Count > lanes<T>;

  template <class T>
  using Of = std::conditional_t<takes_two<T>, TwoVectors<T>, Vector<T, Count>>;

  template <class To, class From>
  KARYON_INLINE static Of<To> cast(const From& x) {
    if constexpr (takes_two<To>) {
      return {half_of<To, 0>(x), half_of<To, 1>(x)};
    } else if constexpr (sizeof(From) > vector_bytes) {
      constexpr int lower = std::endian::native == std::endian::little ? 0 : 1;
      return shuffle<To>(same_bits<Vector<To>>(x.low), same_bits<Vector<To>>(x.high),
                         [](int k) { return 2 * k + lower; });
    } else if constexpr (std::is_same_v<Of<To>, Vector<double>>) {
      return to_doubles(x);
    } else if constexpr (sizeof(Of<To>) == vector_bytes && sizeof(From) < vector_bytes) {
      return make_vector<To>([&](int lane) { return x[lane]; });  // GCC would widen it in halves
    } else {
      return __builtin_convertvector(x, Of<To>);
    }
  }

  template <class T, class LaneValue>
  KARYON_INLINE static Of<T> make(const LaneValue& lane_value) {
    if constexpr (takes_two<T>) {
      return {make_vector<T>(lane_value),
              make_vector<T>([&](int lane) { return lane_value(lanes<T> + lane); })};
    } else {
      return make_vector<T, Count>(lane_value);
    }
  }

  template <class T>
  KARYON_INLINE static Of<T> load(const T* from) {
    if constexpr (takes_two<T>) {
      return {detail::load(from), detail::load(from + lanes<T>)};
    } else {
      return reinterpret_cast<const Unaligned<T, Count>*>(from)->vector;
    }
  }

  template <class T>
  KARYON_INLINE static void store(T* to, const Of<T>& values) {
    if constexpr (takes_two<T>) {
      detail::store(to, values.low);
      detail::store(to + lanes<T>, values.high);
    } else {
      reinterpret_cast<Unaligned<T, Count>*>(to)->vector = values;
    }
  }

  template <class Pair, class T>
  KARYON_INLINE static Pair load_pairs(const T* from) {
    return detail::load_pairs<Pair>(from);
  }

  template <class T>
  KARYON_INLINE static void store_pairs(T* to, const Of<T>& first, const Of<T>& second) {
    detail::store_pairs(to, first, second);
  }

  template <class T, class Function, class... Arguments>
  KARYON_INLINE static Of<T> by_registers(const Function& function, const Arguments&... arguments) {
    if constexpr (takes_two<T>) {
      return {function(half_of<T, 0>(arguments)...), function(half_of<T, 1>(arguments)...)};
    } else {
      return function(cast<T>(arguments)...);
    }
  }

 private:
  template <class T, int Half, class From>
  KARYON_INLINE static Vector<T> half_of(const From& x) {
    if constexpr (sizeof(From) > vector_bytes) {
      return VectorLanes<Count / 2>::template cast<T>(Half == 0 ? x.low : x.high);
    } else if constexpr (std::is_same_v<From, Vector<std::uint32_t>> &&
                         std::is_same_v<T, std::uint64_t> &&
                         std::endian::native == std::endian::little) {
      return same_bits<Vector<T>>(shuffle<std::uint32_t>(
          x, From{}, [](int k) { return k % 2 == 0 ? Half * Count / 2 + k / 2 : Count; }));
    } else {
      return make_vector<T>([&](int lane) { return x[Half * Count / 2 + lane]; });
    }
  }
};

}  // namespace karyon::detail::math
