// Arithmetic modulo a prime p below a quarter of a word's range. Residues stay in [0, 4p), and are
// reduced only as far as the next step needs.
#pragma once

#include <cstdint>

#include "math/modular.hpp"
#include "math/transform.hpp"

namespace karyon::detail::math {

/// A constant with floor(R value / p), where R is the word's range. That lets a product with it be
/// reduced by one more multiply.
template <class Word>
struct alignas(2 * sizeof(Word)) Multiplier {
  Word value;
  Word quotient;
};

/// Of a scaled residue, where R is 2^Bits. 2^64 value is a multiple of p plus that, so the quotient
/// follows modulo 2^64 with no division.
template <class Word, int Bits>
KARYON_INLINE Multiplier<Word> multiplier_of(OddModulus p, std::uint64_t scaled) {
  return {static_cast<Word>(p.reduce_product(scaled, 1)),
          static_cast<Word>((0 - scaled) * p.inverse >> (64 - Bits))};
}

/// From [0, 2 bound) to [0, bound).
template <class Words, class Word>
KARYON_INLINE Words halve_range(Words x, Word bound) {
  const Words lowered = x - bound;
#if defined(KARYON_HOST_KERNELS) && !defined(__AVX512F__)
  // These have no minimum of 64-bit words. The bound is below 2^63.
  if constexpr (std::is_same_v<Words, WideWords>)
    return same_bits<Vector<std::int64_t>>(lowered) < 0 ? x : lowered;
#endif
  return lowered < x ? lowered : x;
}

/// Each function takes words, or vectors of words.
template <class Word>
struct Prime {
  Word p;
  Word inverse;  // of p, modulo R
  // A GPU's compiler would work these out in each butterfly, if it saw where they come from.
  Word twice = 2 * p;
  Word negated = 0 - p;

  /// x w in [0, 2p), for any x.
  template <class Words, class Parts>
  [[nodiscard]] KARYON_INLINE Words scale(Words x, const Multiplier<Parts>& w) const {
    const auto quotient = in_lanes<Words>(w.quotient);
    if constexpr (sizeof(Word) == 8 && sizeof(Words) > 8) {
      return halve_range(x * w.value + rough_high_product(x, quotient) * negated, twice);
    } else {
      return x * w.value + high_product(x, quotient) * negated;
    }
  }

  /// a b / R in [0, 2p), for a and b in [0, 2p).
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words reduce_product(Words a, Words b) const {
    return high_product(a, b) - high_product(a * b * inverse, Words{} + p) + p;
  }
};

/// The same where R is 2^52, for the vectors that multiply so many bits at once.
struct Prime52 {
  static constexpr std::uint64_t mask = (std::uint64_t{1} << 52) - 1;

  std::uint64_t p;
  std::uint64_t inverse;
  std::uint64_t twice = 2 * p;

  template <class Words, class Parts>
  [[nodiscard]] KARYON_INLINE Words scale(Words x, const Multiplier<Parts>& w) const {
    const Words quotient = add_high_52(Words{}, x, in_lanes<Words>(w.quotient));
    return add_low_52(add_low_52(Words{}, x, in_lanes<Words>(w.value)), quotient,
                      in_lanes<Words>(0 - p)) &
           mask;
  }

  template <class Words>
  [[nodiscard]] KARYON_INLINE Words reduce_product(Words a, Words b) const {
    const Words multiple = add_low_52(Words{}, add_low_52(Words{}, a, b), in_lanes<Words>(inverse));
    return add_high_52(in_lanes<Words>(p), a, b) -
           add_high_52(Words{}, multiple, in_lanes<Words>(p));
  }
};

template <class Word, class Words = Word, class AnyPrime = Prime<Word>>
struct PrimeRing {
  using Point = Words;
  using Root = Multiplier<Word>;

  const Root* roots;
  AnyPrime prime;

  /// Takes and leaves [0, 4p).
  template <class Factor>
  KARYON_INLINE void split(Point& a, Point& b, const Factor& w) const {
    const Point low = halve_range(a, prime.twice);
    const Point high = prime.scale(b, w);
    a = low + high;
    b = low - high + prime.twice;
  }

  /// Takes and leaves [0, 2p).
  template <class Factor>
  KARYON_INLINE void join(Point& a, Point& b, const Factor& w) const {
    const Point sum = halve_range(a + b, prime.twice);
    b = prime.scale(b - a + prime.twice, w);
    a = sum;
  }

  /// a b / R, from [0, 4p) to [0, 2p).
  template <class Other>
  [[nodiscard]] KARYON_INLINE Point multiply(Point a, Other b) const {
    return prime.reduce_product(halve_range(a, prime.twice),
                                in_lanes<Point>(halve_range(b, prime.twice)));
  }

  template <class Other>
  [[nodiscard]] KARYON_INLINE Point multiply_add(Point sum, Point a, Other b) const {
    return halve_range(sum + multiply(a, b), prime.twice);
  }
};

}  // namespace karyon::detail::math
