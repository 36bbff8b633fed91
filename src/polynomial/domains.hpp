// The kinds of NTT. A domain has the constants of one prime, and lies in a plan's memory. It gives
//
//   Ring<Lanes>, ring(table)    the transform's arithmetic
//   root(scaled)                a residue that is scaled as OddModulus does, as the ring stores it
//   product_bits                the ring's products are divided by 2 to this power
//   enter(words)                from any words to points, for either direction
//   leave(points)               from a spectrum to reduced words
//   leave(points, factor)       the same for an inverse transform or a product, times a factor
#pragma once

#include "math/double_ring.hpp"
#include "math/prime_ring.hpp"
#include "polynomial/arithmetic.hpp"
#include "polynomial/goldilocks_ring.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

struct PrimeField {
  OddModulus modulus;
  std::uint64_t reciprocal = ~std::uint64_t{0} / modulus.value;  ///< times 2^64

  /// For a prime below 2^63. Words are rarely as large as `bound`, and no longer are on return.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words below(std::uint64_t bound, Words x) const {
    if (any_at_least(x, bound)) [[unlikely]]
      x = halve_range(x - high_product(x, in_lanes<Words>(reciprocal)) * modulus.value,
                      modulus.value);
    return x;
  }
};

/// Residues in words, whose products are reduced by their upper `Bits` bits.
template <class Word, int Bits, RingKind Name>
struct WordField : PrimeField {
  static constexpr RingKind arithmetic = Name;
  static constexpr int product_bits = Bits;
  using Root = Multiplier<Word>;
  using AnyPrime = std::conditional_t<Bits == 52, Prime52, Prime<Word>>;
  template <class Lanes>
  using Ring = PrimeRing<Word, Many<Lanes, Word>, AnyPrime>;

  Root one = root(modulus.scaled(1));
  Root half_word = root(modulus.scaled(std::uint64_t{1} << 32));
  AnyPrime word_prime = {static_cast<Word>(modulus.value), static_cast<Word>(modulus.inverse)};

  [[nodiscard]] KARYON_INLINE Root root(std::uint64_t scaled) const {
    return multiplier_of<Word, Bits>(modulus, scaled);
  }

  template <class Lanes>
  [[nodiscard]] KARYON_INLINE Ring<Lanes> ring(const Root* table) const {
    return {table, word_prime};
  }

  template <Direction Way, class Lanes, class Words>
  [[nodiscard]] KARYON_INLINE Many<Lanes, Word> enter(const Words& words) const {
    const Word bound = word_prime.twice;
    auto x = Lanes::template cast<Word>(words);
    if constexpr (sizeof(Word) == 8) {
      return below(bound, x);
    } else {
      auto high = decltype(x){};
      if constexpr (sizeof(words) > sizeof(x)) high = Lanes::template cast<Word>(words >> 32);
      if (any_at_least(high, Word{1}) || any_at_least(x, bound)) [[unlikely]]
        x = halve_range(word_prime.scale(x, one) + word_prime.scale(high, half_word), bound);
      return x;
    }
  }

  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE Many<Lanes, To> leave(Many<Lanes, Word> x) const {
    return Lanes::template cast<To>(halve_range(halve_range(x, word_prime.twice), word_prime.p));
  }

  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE Many<Lanes, To> leave(Many<Lanes, Word> x, const Root& factor) const {
    return Lanes::template cast<To>(halve_range(word_prime.scale(x, factor), word_prime.p));
  }
};

struct DoubleField : PrimeField {
  static constexpr RingKind arithmetic = RingKind::doubles;
  static constexpr int product_bits = 0;
  using Root = double;
  template <class Lanes>
  using Ring = DoubleRing<Many<Lanes, double>>;

  /// The lowest bits of a sum with this are the integer itself.
  static constexpr double offset = 0x1p52;
  static constexpr std::uint64_t offset_bits = std::uint64_t{1023 + 52} << 52;

  double p = static_cast<double>(modulus.value);
  double over_p = 1 / p;

  [[nodiscard]] KARYON_INLINE Root root(std::uint64_t scaled) const {
    const auto value = static_cast<double>(modulus.reduce_product(scaled, 1));
    return 2 * value < p ? value : value - p;
  }

  template <class Lanes>
  [[nodiscard]] KARYON_INLINE Ring<Lanes> ring(const Root* table) const {
    return {table, p, over_p};
  }

  template <Direction Way, class Lanes, class Words>
  [[nodiscard]] KARYON_INLINE Many<Lanes, double> enter(const Words& words) const {
    const auto residues = below(modulus.value, Lanes::template cast<std::uint64_t>(words));
    return above_two_to_52<Many<Lanes, double>>(residues) - offset;
  }

  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE Many<Lanes, To> leave(Many<Lanes, double> x) const {
    return as_words<To, Lanes>(ring<Lanes>(nullptr).reduced(x));
  }

  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE Many<Lanes, To> leave(Many<Lanes, double> x, Root factor) const {
    return as_words<To, Lanes>(ring<Lanes>(nullptr).scale(x, factor));
  }

  /// From within p of 0.
  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE Many<Lanes, To> as_words(Many<Lanes, double> x) const {
    using Reals = Many<Lanes, double>;
    const Reals sum = x + (x < 0 ? in_lanes<Reals>(p + offset) : in_lanes<Reals>(double{offset}));
    return Lanes::template cast<To>(same_bits<Many<Lanes, std::uint64_t>>(sum) ^ offset_bits);
  }
};

struct GoldilocksField : PrimeField {
  static constexpr RingKind arithmetic = RingKind::goldilocks;
  static constexpr int product_bits = 64;
  using Root = std::uint64_t;
  template <class Lanes>
  using Ring = GoldilocksRing<Many<Lanes, std::uint64_t>>;

  [[nodiscard]] KARYON_INLINE static Root root(std::uint64_t scaled) { return scaled; }

  template <class Lanes>
  [[nodiscard]] KARYON_INLINE static Ring<Lanes> ring(const Root* table) {
    return {table};
  }

  template <Direction Way, class Lanes, class Words>
  [[nodiscard]] KARYON_INLINE static Many<Lanes, Root> enter(const Words& words) {
    const auto x = Lanes::template cast<Root>(words);
    return Way == Direction::forward ? x : Ring<Lanes>::residue(x);
  }

  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE static Many<Lanes, To> leave(Many<Lanes, Root> x) {
    return Lanes::template cast<To>(Ring<Lanes>::residue(x));
  }

  template <class To, class Lanes>
  [[nodiscard]] KARYON_INLINE static Many<Lanes, To> leave(Many<Lanes, Root> x, Root factor) {
    return Lanes::template cast<To>(Ring<Lanes>::scale(x, factor));
  }
};

template <class Field>
struct PrimeDomain : Field {
  using Root = typename Field::Root;
  using Point = typename Field::template Ring<OneLane>::Point;
  static constexpr int fold = 1;

  std::uint64_t scaled_psi;
  std::uint64_t lift;  ///< the least multiple of the prime that is above 2^31
  // What undoes the factors that an inverse transform leaves, a product of spectra, and both.
  Root after_inverse;
  Root after_pointwise;
  Root after_product;

  PrimeDomain(Modulus prime, int log_length)
      : Field{{OddModulus(prime.value)}},
        scaled_psi(this->modulus.scaled(prime.root)),
        lift(((std::uint64_t{1} << 31) / prime.value + 1) * prime.value),
        after_inverse(factor(log_length, 0)),
        after_pointwise(factor(0, Field::product_bits)),
        after_product(factor(log_length, Field::product_bits)) {}

 private:
  /// 2^bits / 2^log_length.
  [[nodiscard]] Root factor(int log_length, int bits) const {
    const std::uint64_t prime = this->modulus.value;
    return this->root(this->modulus.scaled(
        multiply_mod(inverse_of_length(prime, log_length), power_mod(2, bits, prime), prime)));
  }
};

using NarrowDomain = PrimeDomain<WordField<std::uint32_t, 32, RingKind::narrow_words>>;
using Domain52 = PrimeDomain<WordField<std::uint64_t, 52, RingKind::words_of_52_bits>>;
using WideDomain = PrimeDomain<WordField<std::uint64_t, 64, RingKind::wide_words>>;
using DoubleDomain = PrimeDomain<DoubleField>;
using GoldilocksDomain = PrimeDomain<GoldilocksField>;

/// Calls `function` with the std::type_identity of that domain, which is in the list.
template <class... Domains, class Function>
void with_one_of(RingKind arithmetic, const Function& function) {
  ((arithmetic == Domains::arithmetic ? function(std::type_identity<Domains>()) : void()), ...);
}

/// Those of any back end, and the others that are named.
template <class... Others, class Function>
void with_domain(RingKind arithmetic, const Function& function) {
  with_one_of<NarrowDomain, DoubleDomain, WideDomain, GoldilocksDomain, Others...>(arithmetic,
                                                                                   function);
}

}  // namespace karyon::detail::polynomial_kernels
