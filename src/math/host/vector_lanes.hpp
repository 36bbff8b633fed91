#pragma once

#include <bit>

#include "math/lanes.hpp"

namespace karyon::detail::math {

/// The counterpart of OneLane. Its vectors may be half a register, or two.
template <int Count>
struct VectorLanes {
  static constexpr int count = Count;

  template <class T>
  using Of = Vector<T, Count>;

  template <class To, class From>
  KARYON_INLINE static Of<To> cast(const From& x) {
    if constexpr (sizeof(Of<To>) == vector_bytes && sizeof(From) == 2 * vector_bytes &&
                  std::is_integral_v<To> && std::endian::native == std::endian::little) {
      const auto halves = same_bits<std::array<Vector<To>, 2>>(x);
      return shuffle<To>(halves[0], halves[1], [](int k) { return 2 * k; });
    } else if constexpr (sizeof(Of<To>) == 2 * vector_bytes && sizeof(From) == vector_bytes) {
      return same_bits<Of<To>>(std::array{half_of<To, 0>(x), half_of<To, 1>(x)});
    } else if constexpr (sizeof(Of<To>) == vector_bytes && sizeof(From) < vector_bytes) {
      return make_vector<To>([&](int lane) { return x[lane]; });  // GCC would widen it in halves
    } else {
      return __builtin_convertvector(x, Of<To>);
    }
  }

  template <class T>
  KARYON_INLINE static Of<T> load(const T* from) {
    return reinterpret_cast<const Unaligned<T, Count>*>(from)->vector;
  }

  template <class T>
  KARYON_INLINE static void store(T* to, const Of<T>& values) {
    reinterpret_cast<Unaligned<T, Count>*>(to)->vector = values;
  }

  template <class Pair, class T>
  KARYON_INLINE static Pair load_pairs(const T* from) {
    return detail::load_pairs<Pair>(from);
  }

  template <class T>
  KARYON_INLINE static void store_pairs(T* to, const Of<T>& first, const Of<T>& second) {
    detail::store_pairs(to, first, second);
  }

  /// A compiler would compare vectors of two registers lane by lane.
  template <class T, class Function, class... Arguments>
  KARYON_INLINE static Of<T> by_registers(const Function& function, const Arguments&... arguments) {
    if constexpr (Count <= lanes<T>) {
      return function(cast<T>(arguments)...);
    } else {
      return same_bits<Of<T>>(
          std::array{function(half_of<T, 0>(arguments)...), function(half_of<T, 1>(arguments)...)});
    }
  }

 private:
  template <class T, int Half, class From>
  KARYON_INLINE static Vector<T> half_of(const From& x) {
    if constexpr (sizeof(From) == 2 * vector_bytes) {
      return same_bits<std::array<Vector<T>, 2>>(x)[Half];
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
