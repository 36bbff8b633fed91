// The FFT's arithmetic. Modulo X^(N/2) + i, a polynomial is N/2 points z_j = a_j - i a_(j + N/2).
#pragma once

#include <cmath>
#include <cstdint>

#include "math/transform.hpp"

namespace karyon::detail::math {

/// Aligned, so that a GPU moves it with one instruction.
template <class Real>
struct alignas(2 * sizeof(Real)) ComplexPoint {
  Real re;
  Real im;
};

/// 2 a - b. On a GPU it must be one fused operation; compilers would rather make two additions of
/// it.
KOKKOS_FORCEINLINE_FUNCTION double twice_minus(double a, double b) { return std::fma(2.0, a, -b); }
KOKKOS_FORCEINLINE_FUNCTION float twice_minus(float a, float b) { return std::fma(2.0F, a, -b); }

template <class Reals>
KARYON_INLINE Reals twice_minus(Reals a, Reals b) {
  return 2.0F * a - b;
}

KARYON_INLINE double power_of_two(int exponent) {
  return same_bits<double>(std::int64_t{1023 + exponent} << 52);
}

/// x less a multiple of `period`, a power of two, that leaves it within half of that. It is exact
/// below 2^51 periods.
template <class Real>
KARYON_INLINE Real wrapped(Real x, double period) {
  return x - ((x + rounder * period) - rounder * period);
}

/// The nearest integer, modulo the range of a word, for |x| up to 2^51.
template <class Word, class Lanes>
KARYON_INLINE Many<Lanes, Word> nearest_words(Many<Lanes, double> x) {
  return Lanes::template cast<Word>(same_bits<Many<Lanes, std::uint64_t>>(x + rounder) -
                                    same_bits<std::uint64_t>(double{rounder}));
}

/// Each is a number, or a vector of them.
template <class Real, class RootPart = double>
struct ComplexRing {
  using Point = ComplexPoint<Real>;
  using Root = ComplexPoint<RootPart>;

  const Root* roots;

  /// The root of a node's second child is -i times that of its first.
  template <class Factor>
  KARYON_INLINE static Factor sibling(const Factor& w) {
    return {w.im, -w.re};
  }

  /// (a + w b, a - w b), in six multiply-adds, or in four and four additions.
  template <class Factor>
  KARYON_INLINE static void split(Point& a, Point& b, const Factor& w) {
#ifdef KARYON_HOST_KERNELS
    if constexpr (additions_are_cheap) {
      const Point high = multiply(b, w);
      b = {a.re - high.re, a.im - high.im};
      a = {a.re + high.re, a.im + high.im};
      return;
    }
#endif
    const Point sum = multiply_add(a, b, w);
    b = {twice_minus(a.re, sum.re), twice_minus(a.im, sum.im)};
    a = sum;
  }

  template <class Factor>
  KARYON_INLINE static void join(Point& a, Point& b, const Factor& w) {
    const Point difference{a.re - b.re, a.im - b.im};
    a = {a.re + b.re, a.im + b.im};
    b = multiply(difference, Factor{w.re, -w.im});
  }

  template <class Other>
  KARYON_INLINE static Point multiply(const Point& a, const Other& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  template <class Other>
  KARYON_INLINE static Point multiply_add(const Point& sum, const Point& a, const Other& b) {
    return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
  }
};

}  // namespace karyon::detail::math
