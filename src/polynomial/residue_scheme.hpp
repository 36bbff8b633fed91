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
  Word modulus;  ///< 0 where sums wrap
  Word mask;

  [[nodiscard]] KARYON_INLINE const ResidueScheme& of_prime(int /*number*/) const { return *this; }
  [[nodiscard]] KARYON_INLINE int max_pieces() const { return primes; }
  [[nodiscard]] KARYON_INLINE Ring ring(int piece) const {
    return {roots + (piece << log_size), basis->prime[piece].prime};
  }

  /// The integer that a word stands for. Wrapping words count as signed, which keeps them small.
  [[nodiscard]] KARYON_INLINE Many<Lanes, double> value(const Words& words) const {
    if constexpr (sizeof(Words) == 4) {  // a GPU would convert it both ways, and each is slow
      const Word bias = modulus != 0 ? 0 : Word{1} << 31;
      return above_two_to_52(std::uint64_t{words ^ bias}) - above_two_to_52(std::uint64_t{bias});
    }
    if (modulus != 0) return Lanes::template cast<double>(words);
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
    Word modulus;

    KARYON_INLINE void settle(Point* /*x*/) const {}
    KARYON_INLINE void operator()(Sum& sum, Point x, int /*part*/) const {
      const Point digit = prime.scale(x, term.to_digit);
      sum.words = multiply_add(modulus, sum.words, digit, term.cofactor);
      sum.multiples += Lanes::template cast<float>(same_bits<Many<Lanes, std::int32_t>>(digit)) *
                       term.reciprocal;
    }
  };

  [[nodiscard]] KARYON_INLINE Adder adder(Schedule schedule, int i, int /*j*/) const {
    return {basis->prime[i].prime, basis->set[schedule.pieces_of_a - 1].term[i], modulus};
  }

  struct Finisher {
    Word modulus;
    Word mask;
    TargetFactor minus_product;

    KARYON_INLINE Words operator()(const Sum& sum) const {
      const auto multiples = Lanes::template cast<std::int32_t>(sum.multiples + 0.5F);
      return multiply_add(modulus, sum.words, same_bits<Point>(multiples), minus_product) & mask;
    }
  };

  [[nodiscard]] KARYON_INLINE Finisher finisher(Schedule schedule) const {
    return {modulus, mask, basis->set[schedule.pieces_of_a - 1].minus_product};
  }

  [[nodiscard]] KARYON_INLINE int slots() const { return primes; }
  [[nodiscard]] KARYON_INLINE static int slot(Piece piece) { return piece.index; }
  [[nodiscard]] KARYON_INLINE Piece piece_in(int slot) const { return {slot, primes}; }

 private:
  /// For digits below 2^31. Their quotient by q is then less than 1/2 too small. If it is rounded
  /// up, the remainder is within q/2 of 0, and otherwise in [0, q). So it never overflows a word.
  KARYON_INLINE static Words multiply_add(Word q, const Words& sums, Point digits,
                                          TargetFactor factor) {
    const auto value = static_cast<Word>(factor.value);
    if (q == 0)
      return Lanes::template by_registers<Word>(
          [=](auto sum, auto digit) { return sum + digit * value; }, sums, digits);
    const Point rounds_up = digits * factor.quotient >> 31;
    const Point quotients = high_product(digits, in_lanes<Point>(factor.quotient)) + rounds_up;
    const auto add = [=](auto sum, auto digit, auto quotient, auto up) {
      auto term = digit * value - quotient * q;
      term += (0 - (up & term >> (8 * sizeof(Word) - 1))) & q;
      return sum < q - term ? sum + term : sum + term - q;
    };
    return Lanes::template by_registers<Word>(add, sums, digits, quotients, rounds_up);
  }
};

}  // namespace karyon::detail::polynomial_kernels
