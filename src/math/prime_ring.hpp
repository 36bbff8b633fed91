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

/// From [0, 2 bound) to [0, bound).
template <class Words, class Word>
KARYON_INLINE Words halve_range(Words x, Word bound) {
  const Words lowered = x - bound;
  return lowered < x ? lowered : x;
}

/// Each function takes words, or vectors of words.
template <class Word>
struct Prime {
  Word p;
  Word inverse;  // of p, modulo R

  static Prime of(std::uint64_t prime) {
    return {static_cast<Word>(prime), static_cast<Word>(inverse_mod_word(prime))};
  }

  /// For a value below p.
  [[nodiscard]] Multiplier<Word> multiplier(std::uint64_t value) const {
    return {static_cast<Word>(value), quotient_of(times_range(value))};
  }

  [[nodiscard]] Word times_range(std::uint64_t value) const {
    return static_cast<Word>(multiply_mod(value, Word{0} - p, p));
  }

  /// R value = quotient p + remainder, so the quotient follows modulo R with no division.
  [[nodiscard]] KARYON_INLINE Word quotient_of(Word remainder) const {
    return (0 - remainder) * inverse;
  }

  /// x w in [0, 2p), for any x.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words scale(Words x, Multiplier<Word> w) const {
    return x * w.value - high_product(x, Words{} + w.quotient) * p;
  }

  /// a b / R in [0, 2p), for a and b in [0, 2p).
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words reduce_product(Words a, Words b) const {
    return high_product(a, b) - high_product(a * b * inverse, Words{} + p) + p;
  }
};

template <class Word, class Words = Word>
struct PrimeRing {
  using Point = Words;
  using Root = Multiplier<Word>;

  const Root* roots;
  Prime<Word> prime;

  /// Takes and leaves [0, 4p).
  KARYON_INLINE void split(Point& a, Point& b, Root w) const {
    const Point low = halve_range(a, 2 * prime.p);
    const Point high = prime.scale(b, w);
    a = low + high;
    b = low - high + 2 * prime.p;
  }

  /// Takes and leaves [0, 2p).
  KARYON_INLINE void join(Point& a, Point& b, Root w) const {
    const Point sum = halve_range(a + b, 2 * prime.p);
    b = prime.scale(b - a + 2 * prime.p, w);
    a = sum;
  }

  /// a b / R, from [0, 4p) to [0, 2p).
  template <class Other>
  [[nodiscard]] KARYON_INLINE Point multiply(Point a, Other b) const {
    return prime.reduce_product(halve_range(a, 2 * prime.p), Point{} + halve_range(b, 2 * prime.p));
  }

  template <class Other>
  [[nodiscard]] KARYON_INLINE Point multiply_add(Point sum, Point a, Other b) const {
    return halve_range(sum + multiply(a, b), 2 * prime.p);
  }
};

}  // namespace karyon::detail::math
