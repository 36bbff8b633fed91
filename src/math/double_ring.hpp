// Arithmetic modulo a prime p below 2^50, on integers that doubles hold. A fused multiply-add gives
// the rounding error of a product, so every step is exact.
//
// Roots are within p/2 of 0. A product with one takes any |x| below 4p, and leaves at most
// p/2 + |x|/8. So on the way down, four levels can follow each reduction of the points that are not
// multiplied: they stay below 3.8p. On the way up the sums double, and two levels stay below p.
#pragma once

#include "math/lanes.hpp"

namespace karyon::detail::math {

inline constexpr std::uint64_t double_prime_limit = std::uint64_t{1} << 50;

template <class Reals = double>
struct DoubleRing {
  using Point = Reals;
  using Root = double;

  const Root* roots;
  double p;
  double reciprocal;

  /// Within p/2 of 0, but for a rounding of the quotient.
  [[nodiscard]] KARYON_INLINE Point reduced(Point x) const {
    const Point quotient =
        fused(x, in_lanes<Point>(reciprocal), in_lanes<Point>(double{rounder})) - rounder;
    return fused(quotient, in_lanes<Point>(-p), x);
  }

  template <class Factor>
  [[nodiscard]] KARYON_INLINE Point scale(Point x, Factor w) const {
    const Point rounded = x * w;
    return reduced(rounded) + fused(x, in_lanes<Point>(w), -rounded);
  }

  template <class Factor>
  KARYON_INLINE void split(Point& a, Point& b, Factor w) const {
    const Point high = scale(b, w);
    b = a - high;
    a = a + high;
  }

  template <class Factor>
  KARYON_INLINE void join(Point& a, Point& b, Factor w) const {
    const Point sum = a + b;
    b = scale(b - a, w);
    a = sum;
  }

  template <class Other>
  [[nodiscard]] KARYON_INLINE Point multiply(Point a, Other b) const {
    return scale(a, reduced(in_lanes<Point>(b)));
  }

  template <class Other>
  [[nodiscard]] KARYON_INLINE Point multiply_add(Point sum, Point a, Other b) const {
    return reduced(sum + multiply(a, b));
  }
};

}  // namespace karyon::detail::math
