// The NTT's arithmetic modulo p = 2^64 - 2^32 + 1. It is leaner than karyon::Goldilocks, because
// its roots are stored times 2^64, and its sums are not always reduced. A carry is worth 2^32 - 1,
// which is its own mask.
#pragma once

#include <karyon/polynomial/goldilocks.hpp>

#include "backend/carries.hpp"
#include "math/transform.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

struct GoldilocksRing {
  using Point = std::uint64_t;
  using Root = std::uint64_t;

  const Root* roots;

  /// The stored form of a root.
  KOKKOS_FUNCTION static constexpr Root factor(Goldilocks x) { return x.times_two_to(64).value(); }

  /// For b up to p. The result is reduced if a is.
  KARYON_INLINE static Point subtract(Point a, Point b) {
    const Carried difference = subtract_with_borrow(a, b);
    return difference.word - difference.mask;
  }

  /// Takes and leaves [0, p).
  KARYON_INLINE static Point add(Point a, Point b) { return subtract(a, Goldilocks::modulus - b); }

  /// x w / 2^64, reduced, for any x. This is Montgomery's reduction, with shifts for its products.
  KARYON_INLINE static Point scale(Point x, Root w) {
    const std::uint64_t low = x * w;
    const auto bottom = static_cast<std::uint32_t>(low);
    const std::uint32_t top = static_cast<std::uint32_t>(low >> 32) + bottom;
    const std::uint32_t excess = top + static_cast<std::uint32_t>(top < bottom);
    return subtract(high_product(x, w), (std::uint64_t{top} << 32 | bottom) - excess);
  }

  /// Takes and leaves any words.
  KARYON_INLINE static void split(Point& a, Point& b, Root w) {
    const Point high = scale(b, w);
    const Carried sum = add_with_carry(a, high);
    b = subtract(a, high);
    a = sum.word + sum.mask;
  }

  /// Takes and leaves [0, p).
  KARYON_INLINE static void join(Point& a, Point& b, Root w) {
    const Point sum = add(a, b);
    b = scale(subtract(b, a), w);
    a = sum;
  }

  /// a b / 2^64, from any words to [0, p).
  KARYON_INLINE static Point multiply(Point a, Point b) { return scale(a, Goldilocks(b).value()); }

  KARYON_INLINE static Point multiply_add(Point sum, Point a, Point b) {
    return add(sum, multiply(a, b));
  }
};

}  // namespace karyon::detail::polynomial_kernels
