// Exact products from NTTs modulo several small primes p_i, whose product is P.
//
// With y_i = c / (P / p_i) modulo p_i, the integer c is sum y_i P / p_i - k P, where k is
// sum y_i / p_i rounded. While |c| < P / 4, float arithmetic finds k. Both sums take one prime at a
// time, and the first can be formed in the target ring straight away.
#pragma once

#include <cstdint>

#include "polynomial/ntt.hpp"
#include "polynomial/target_ring.hpp"
#include "support/workspace.hpp"

namespace karyon::detail::polynomial_kernels {

/// Five primes hold any coefficient of a product of 2^16 words of 64 bits.
inline constexpr int max_primes = 5;

/// A prime of the basis, and what it takes to bring operands to it.
struct BasisPrime {
  SmallPrime prime;
  Multiplier one;
  Multiplier radix;             // 2^32
  std::uint32_t negative_word;  // what a word's top bit adds: -2^32 or -2^64 if it is a sign, or 0
  std::uint32_t root;           // of X^N + 1, times 2^32

  /// The residue, in [0, 4p), of a 32-bit word.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words residue(Words word) const {
    return prime.scale(word, one) + sign_term(word);
  }

  /// The residue, in [0, 4p), of a 64-bit word.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words residue(Words low, Words high) const {
    const Words sum = prime.scale(low, one) + prime.scale(high, radix);
    return SmallPrime::halve_range(sum, 2 * prime.p) + sign_term(high);
  }

  [[nodiscard]] KARYON_INLINE std::uint32_t residue(std::uint64_t word) const {
    return residue(static_cast<std::uint32_t>(word), static_cast<std::uint32_t>(word >> 32));
  }

 private:
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words sign_term(Words top) const {
    return (Words{} - (top >> 31)) & negative_word;
  }
};

/// What one prime contributes to a coefficient.
struct BasisTerm {
  Multiplier to_digit;     // from what the inverse transform leaves to y_i
  std::uint64_t cofactor;  // P / p_i, as a factor in the target ring
  float reciprocal;        // 1 / p_i
};

/// The first few primes, used together.
struct PrimeSet {
  double max_norms;             // the largest |a|^2 |b|^2 for which they are enough
  std::uint64_t minus_product;  // -P, as a factor in the target ring
  BasisTerm term[max_primes];
};

struct ResidueBasis {
  int size;  // enough for any operands
  BasisPrime prime[max_primes];
  PrimeSet set[max_primes];

  ResidueBasis(const TargetRing& ring, int word_bits, int log_length);

  /// From the squares of the operands' Euclidean norms, whose product bounds every coefficient.
  [[nodiscard]] KOKKOS_FUNCTION int primes_for(double a_norm, double b_norm) const {
    int count = 1;
    while (count < size && a_norm * b_norm > set[count - 1].max_norms) ++count;
    return count;
  }
};

/// A coefficient, while its digits y_i come in.
template <class Word>
struct Recombination {
  Word sum = 0;
  float multiples = 0.5F;  // so that truncation rounds

  KOKKOS_FORCEINLINE_FUNCTION void add(const TargetRing& ring, const BasisTerm& term,
                                       std::uint32_t digit) {
    sum = ring.multiply_add(sum, digit, term.cofactor);
    multiples += static_cast<float>(static_cast<std::int32_t>(digit)) * term.reciprocal;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word result(const TargetRing& ring,
                                                        const PrimeSet& set) const {
    return ring.multiply_add(sum, static_cast<std::uint32_t>(multiples), set.minus_product);
  }
};

/// A basis and its tables of roots, in the memory of an execution space.
struct NttTables {
  const ResidueBasis* basis;
  const Multiplier* roots;
  int log_size;

  template <class Words>
  [[nodiscard]] KARYON_INLINE ResidueRing<Words> ring(int prime) const {
    return {roots + (2 * prime << log_size), log_size, basis->prime[prime].prime};
  }
};

/// Builds and owns NttTables.
class NttSetup {
 public:
  NttSetup(Executor exec, const TargetRing& ring, int word_bits, int log_length);

  [[nodiscard]] int primes() const { return basis_.size; }
  [[nodiscard]] NttTables tables() const {
    return {basis_copy_.data(), roots_.data(), log_length_};
  }

 private:
  ResidueBasis basis_;
  int log_length_;
  Workspace<ResidueBasis> basis_copy_;
  Workspace<Multiplier> roots_;
};

}  // namespace karyon::detail::polynomial_kernels
