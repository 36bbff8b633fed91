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

  template <class T, class Other, class Function>
  KARYON_INLINE static T each(T x, Other other, const Function& function) {
    return function(x, other);
  }
};

template <class Lanes, class T>
using Many = typename Lanes::template Of<T>;

/// A number in every lane; or a vector, as it is.
template <class Values, class Value>
KARYON_INLINE Values in_lanes(Value value) {
  return value - Values{};
}

}  // namespace karyon::detail::math
