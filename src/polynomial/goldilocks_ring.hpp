// The NTT's arithmetic modulo p = 2^64 - 2^32 + 1. It is leaner than karyon::Goldilocks, because
// its roots are stored times 2^64, and its sums are not always reduced. A carry is worth 2^32 - 1,
// which is its own mask.
#pragma once

#include <karyon/polynomial/goldilocks.hpp>

#include "backend/carries.hpp"
#include "math/transform.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

template <class Words = std::uint64_t>
struct GoldilocksRing {
  using Point = Words;
  using Root = std::uint64_t;
  static constexpr bool is_scalar = std::is_same_v<Words, std::uint64_t>;
  static constexpr std::uint64_t carry = 0xffffffff;

  const Root* roots;

  template <class Any>
  KARYON_INLINE static Any residue(Any x) {
    return x < Goldilocks::modulus ? x : x + carry;
  }

  /// For b up to p. The result is reduced if a is.
  KARYON_INLINE static Point subtract(Point a, Point b) {
    if constexpr (is_scalar) {
      const Carried difference = subtract_with_borrow(a, b);
      return difference.word - difference.mask;
    } else {
      return a < b ? a - b - carry : a - b;
    }
  }

  /// Takes and leaves [0, p).
  KARYON_INLINE static Point add(Point a, Point b) { return subtract(a, Goldilocks::modulus - b); }

  /// x w / 2^64, reduced, for any x. This is Montgomery's reduction, with shifts for its products.
  template <class Factor>
  KARYON_INLINE static Point scale(Point x, Factor w) {
    const Point low = x * w;
    const Point high = high_product(x, in_lanes<Point>(w));
    if constexpr (is_scalar) {
      const auto bottom = static_cast<std::uint32_t>(low);
      const std::uint32_t top = static_cast<std::uint32_t>(low >> 32) + bottom;
      const std::uint32_t excess = top + static_cast<std::uint32_t>(top < bottom);
      return subtract(high, (std::uint64_t{top} << 32 | bottom) - excess);
    } else {
      const Point sum = low + (low << 32);
      const Point multiple = sum - (sum >> 32);
      return subtract(high, sum < low ? multiple - 1 : multiple);
    }
  }

  /// Takes and leaves any words.
  template <class Factor>
  KARYON_INLINE static void split(Point& a, Point& b, Factor w) {
    const Point high = scale(b, w);
    b = subtract(a, high);
    if constexpr (is_scalar) {
      const Carried sum = add_with_carry(a, high);
      a = sum.word + sum.mask;
    } else {
      a = a + high < a ? a + high + carry : a + high;
    }
  }

  /// Takes and leaves [0, p).
  template <class Factor>
  KARYON_INLINE static void join(Point& a, Point& b, Factor w) {
    const Point sum = add(a, b);
    b = scale(subtract(b, a), w);
    a = sum;
  }

  /// a b / 2^64, from any words to [0, p).
  template <class Other>
  KARYON_INLINE static Point multiply(Point a, Other b) {
    return scale(a, residue(b));
  }

  template <class Other>
  KARYON_INLINE static Point multiply_add(Point sum, Point a, Other b) {
    return add(sum, multiply(a, b));
  }
};

}  // namespace karyon::detail::polynomial_kernels
