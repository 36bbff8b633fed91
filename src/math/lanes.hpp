// A GPU thread works on one number where a host thread works on a vector of them.
#pragma once

#include "backend/shared_math.hpp"

namespace karyon::detail::math {

struct OneLane {
  static constexpr int count = 1;

  template <class T>
  using Of = T;

  template <class To, class From>
  KARYON_INLINE static To cast(From x) {
    return static_cast<To>(x);
  }

  template <class T>
  KARYON_INLINE static T load(const T* from) {
    return *from;
  }

  template <class T>
  KARYON_INLINE static void store(T* to, T value) {
    *to = value;
  }

  /// function() of its arguments as Ts.
  template <class T, class Function, class... Arguments>
  KARYON_INLINE static T by_registers(const Function& function, Arguments... arguments) {
    return function(static_cast<T>(arguments)...);
  }
};

template <class Lanes, class T>
using Many = typename Lanes::template Of<T>;

/// A number in every lane; or a vector, as it is.
template <class Values, class Value>
KARYON_INLINE Values in_lanes(Value value) {
  return value - Values{};
}

/// 2^52 plus an integer below that, which needs no conversion. Reals is double, or a vector of it.
template <class Reals = double, class Words>
KARYON_INLINE Reals above_two_to_52(Words integer) {
  return same_bits<Reals>(integer | std::uint64_t{1023 + 52} << 52);
}

}  // namespace karyon::detail::math
