// Exact products in any target ring, through NTTs modulo as few primes of a basis as the operands
// allow.
#pragma once

#include "polynomial/residue_basis.hpp"
#include "polynomial/scheme.hpp"

namespace karyon::detail::polynomial_kernels {

template <class WordType, class LanesType = OneLane>
struct ResidueScheme {
  using Lanes = LanesType;
  using Word = WordType;
  using Words = Many<Lanes, Word>;
  using Point = Many<Lanes, std::uint32_t>;
  using Ring = PrimeRing<std::uint32_t, Point>;
  using PreparedPoint = std::uint32_t;

  /// A coefficient, while its digits y_i come in.
  struct Sum {
    Words words;
    Many<Lanes, float> multiples;
  };

  static constexpr const char* label = "karyon::polynomial::multiply_by_ntt";
  static constexpr int fold = 1;

  const ResidueBasis* basis;
  const Multiplier<std::uint32_t>* roots;
  int log_size;
  int primes;
  TargetRing target;

  [[nodiscard]] KARYON_INLINE const ResidueScheme& of_prime(int /*number*/) const { return *this; }
  [[nodiscard]] KARYON_INLINE int max_pieces() const { return primes; }
  [[nodiscard]] KARYON_INLINE Ring ring(int piece) const {
    return {roots + (piece << log_size), basis->prime[piece].prime};
  }

  /// The integer that a word stands for. Wrapping words count as signed, which keeps them small.
  [[nodiscard]] KARYON_INLINE Many<Lanes, double> value(const Words& words) const {
    if (target.modulus() != 0) return Lanes::template cast<double>(words);
    return Lanes::template cast<double>(same_bits<Many<Lanes, std::make_signed_t<Word>>>(words));
  }

  [[nodiscard]] KARYON_INLINE Schedule schedule(Norms norms) const {
    const int count = basis->primes_for(norms.a, norms.b);
    return {count, count};
  }

  [[nodiscard]] KARYON_INLINE static PieceRange partners(Schedule /*schedule*/, int j) {
    return {j, j + 1};
  }

  struct Reader {
    BasisPrime entry;

    KARYON_INLINE Point operator()(const Words (&words)[fold]) const {
      if constexpr (sizeof(Word) == 4) {
        return entry.residue(words[0]);
      } else {
        return entry.residue(Lanes::template cast<std::uint32_t>(words[0]),
                             Lanes::template cast<std::uint32_t>(words[0] >> 32));
      }
    }
  };

  [[nodiscard]] KARYON_INLINE Reader reader(Piece piece) const {
    return {basis->prime[piece.index]};
  }

  struct Adder {
    Prime<std::uint32_t> prime;
    BasisTerm term;
    TargetRing target;

    KARYON_INLINE void settle(Point* /*x*/) const {}
    KARYON_INLINE void operator()(Sum& sum, Point x, int /*part*/) const {
      const Point digit = prime.scale(x, term.to_digit);
      sum.words = multiply_add(target, sum.words, digit, term.cofactor);
      sum.multiples += Lanes::template cast<float>(same_bits<Many<Lanes, std::int32_t>>(digit)) *
                       term.reciprocal;
    }
  };

  [[nodiscard]] KARYON_INLINE Adder adder(Schedule schedule, int i, int /*j*/) const {
    return {basis->prime[i].prime, basis->set[schedule.pieces_of_a - 1].term[i], target};
  }

  struct Finisher {
    TargetRing target;
    std::uint64_t minus_product;

    KARYON_INLINE Words operator()(const Sum& sum) const {
      const auto multiples = Lanes::template cast<std::int32_t>(sum.multiples + 0.5F);
      return multiply_add(target, sum.words, same_bits<Point>(multiples), minus_product);
    }
  };

  [[nodiscard]] KARYON_INLINE Finisher finisher(Schedule schedule) const {
    return {target, basis->set[schedule.pieces_of_a - 1].minus_product};
  }

  [[nodiscard]] KARYON_INLINE int slots() const { return primes; }
  [[nodiscard]] KARYON_INLINE static int slot(Piece piece) { return piece.index; }
  [[nodiscard]] KARYON_INLINE Piece piece_in(int slot) const { return {slot, primes}; }

 private:
  KARYON_INLINE static Words multiply_add(const TargetRing& ring, const Words& sums, Point digits,
                                          std::uint64_t factor) {
    if (ring.modulus() == 0)
      return sums + Lanes::template cast<Word>(digits) * static_cast<Word>(factor);
    return Lanes::each(sums, digits, [&](Word sum, std::uint32_t digit) {
      return ring.multiply_add(sum, digit, factor);
    });
  }
};

}  // namespace karyon::detail::polynomial_kernels
