// Arithmetic modulo a prime p below 2^30. Residues stay in [0, 4p) and are reduced only as far as
// the next step needs. 32-bit multiplies are what GPUs and host vectors do fastest.
#pragma once

#include <cstdint>

#include "polynomial/transform.hpp"

namespace karyon::detail::polynomial_kernels {

/// A constant with floor(2^32 value / p), which lets a product with it be reduced by one more
/// multiply.
struct alignas(8) Multiplier {
  std::uint32_t value;
  std::uint32_t quotient;
};

/// Each function takes words, or vectors of words.
struct SmallPrime {
  std::uint32_t p;
  std::uint32_t inverse;  // of p, modulo 2^32

  /// From [0, 2 bound) to [0, bound).
  template <class Words>
  KARYON_INLINE static Words halve_range(Words x, std::uint32_t bound) {
    const Words lowered = x - bound;
    return lowered < x ? lowered : x;
  }

  /// x w in [0, 2p), for any x.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words scale(Words x, Multiplier w) const {
    return x * w.value - high_product(x, Words{} + w.quotient) * p;
  }

  /// a b / 2^32 in [0, 2p), for a and b in [0, 2p).
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words reduce_product(Words a, Words b) const {
    return high_product(a, b) - high_product(a * b * inverse, Words{} + p) + p;
  }
};

template <class Words>
struct ResidueRing {
  using Point = Words;

  const Multiplier* roots;
  int log_size;
  SmallPrime prime;

  /// The table for the way back follows the other, and holds minus the inverse of each root.
  [[nodiscard]] KARYON_INLINE const Multiplier* roots_for(Direction way) const {
    return way == Direction::forward ? roots : roots + (1 << log_size);
  }

  /// Takes and leaves [0, 4p).
  KARYON_INLINE void split(Point& a, Point& b, Multiplier w) const {
    const Point low = SmallPrime::halve_range(a, 2 * prime.p);
    const Point high = prime.scale(b, w);
    a = low + high;
    b = low - high + 2 * prime.p;
  }

  /// Takes and leaves [0, 2p).
  KARYON_INLINE void join(Point& a, Point& b, Multiplier w) const {
    const Point sum = SmallPrime::halve_range(a + b, 2 * prime.p);
    b = prime.scale(b - a + 2 * prime.p, w);
    a = sum;
  }

  /// a b / 2^32, from [0, 4p) to [0, 2p).
  [[nodiscard]] KARYON_INLINE Point multiply(Point a, Point b) const {
    return prime.reduce_product(SmallPrime::halve_range(a, 2 * prime.p),
                                SmallPrime::halve_range(b, 2 * prime.p));
  }
};

}  // namespace karyon::detail::polynomial_kernels
