// Exact 32-bit products through a double FFT. docs/polynomial.md derives the bound used here.
//
// Modulo X^(N/2) + i, a polynomial is N/2 complex points z_j = a_j - i a_(j + N/2).
#pragma once

#include <cmath>
#include <cstdint>

#include "polynomial/transform.hpp"
#include "support/workspace.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};

/// 2 a - b. On a GPU it must be one fused operation; compilers would rather make two additions of
/// it.
KOKKOS_FORCEINLINE_FUNCTION double twice_minus(double a, double b) { return std::fma(2.0, a, -b); }

template <class Doubles>
KARYON_INLINE Doubles twice_minus(Doubles a, Doubles b) {
  return 2.0 * a - b;
}

/// Real is double, or a vector of doubles.
template <class Real>
struct ComplexRing {
  using Point = Complex<Real>;
  using Root = Complex<double>;

  const Root* roots;
  int log_size;

  [[nodiscard]] KARYON_INLINE const Root* roots_for(Direction /*way*/) const { return roots; }

  /// (a + w b, a - w b), in six multiply-adds.
  KARYON_INLINE static void split(Point& a, Point& b, const Root& w) {
    const Point sum{a.re + w.re * b.re - w.im * b.im, a.im + w.re * b.im + w.im * b.re};
    b = {twice_minus(a.re, sum.re), twice_minus(a.im, sum.im)};
    a = sum;
  }

  KARYON_INLINE static void join(Point& a, Point& b, const Root& w) {
    const Point difference{a.re - b.re, a.im - b.im};
    a = {a.re + b.re, a.im + b.im};
    b = multiply(difference, Root{w.re, -w.im});
  }

  template <class Other>
  KARYON_INLINE static Point multiply(const Point& a, const Other& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

/// The table of roots for 2^log_size points.
class FftRoots {
 public:
  FftRoots(Executor exec, int log_size);

  template <class Real>
  [[nodiscard]] ComplexRing<Real> ring() const {
    return {roots_.data(), log_size_};
  }

 private:
  Workspace<Complex<double>> roots_;
  int log_size_;
};

/// Into how many limbs each operand is cut so that every FFT product rounds to the exact integer.
/// The product is the sum over i + j < 2 of limb i times limb j, times 2^(16 (i + j)).
struct Limbs {
  int of_larger;
  int of_smaller;

  /// From the squares of the operands' Euclidean norms.
  KOKKOS_FUNCTION Limbs(double larger_norm, double smaller_norm, int log_size) {
    const double limit = 0x1p98;
    const double growth = 3 * log_size + 1;
    const double limb_norm = 0x1p30 * (2 << log_size);
    const double weight = smaller_norm * growth * growth;
    of_larger = larger_norm * weight <= limit ? 1 : 2;
    of_smaller = smaller(larger_norm, limb_norm) * weight <= limit ? 1 : 2;
  }
};

/// Limb `index` of `count` of a word or a vector of words, each in [-2^15, 2^15] where there are
/// two.
template <class Signed, class Words>
KARYON_INLINE Signed limb(Words words, int index, int count) {
  // One form for all three cases, so that a GPU thread selects once and not for each word.
  const int raise = count == 2 && index == 0 ? 16 : 0;
  const std::uint32_t carry = index == 0 ? 0 : 0x8000;
  return same_bits<Signed>((words << raise) + carry) >> (count == 1 ? 0 : 16);
}

}  // namespace karyon::detail::polynomial_kernels
