// Several primes p_i below 2^30, whose product is P. Their 32-bit multiplies are what GPUs and host
// vectors do fastest.
//
// With y_i = c / (P / p_i) modulo p_i, the integer c is sum y_i P / p_i - k P, where k is
// sum y_i / p_i rounded. While |c| < P / 4, float arithmetic finds k. Both sums take one prime at a
// time, and the first can be formed in the target ring straight away.
#pragma once

#include <cstdint>

#include "math/prime_ring.hpp"
#include "polynomial/target_ring.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Six primes hold any sum of 2^20 products of 64-bit words.
inline constexpr int max_primes = 6;

/// A prime of the basis, and what it takes to bring operands to it.
struct BasisPrime {
  Prime<std::uint32_t> prime;
  Multiplier<std::uint32_t> one;
  Multiplier<std::uint32_t> word_range;  // 2^32
  std::uint32_t negative_word;  // what a word's top bit adds: -2^32 or -2^64 if it is a sign, or 0
  OddModulus modulus;
  std::uint64_t scaled_psi;  // a root of X^N + 1

  /// The residue, in [0, 4p), of a 32-bit word.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words residue(Words word) const {
    return prime.scale(word, one) + sign_term(word);
  }

  /// The residue, in [0, 4p), of a 64-bit word.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words residue(Words low, Words high) const {
    const Words sum = prime.scale(low, one) + prime.scale(high, word_range);
    return halve_range(sum, prime.twice) + sign_term(high);
  }

 private:
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words sign_term(Words top) const {
    return (Words{} - (top >> 31)) & negative_word;
  }
};

/// A constant of the target ring, with floor(2^32 value / q).
struct TargetFactor {
  std::uint64_t value;
  std::uint32_t quotient;
};

/// What one prime contributes to a coefficient.
struct BasisTerm {
  Multiplier<std::uint32_t> to_digit;  // from what the inverse transform leaves to y_i
  TargetFactor cofactor;               // P / p_i
  float reciprocal;                    // 1 / p_i
};

/// The first few primes, used together.
struct PrimeSet {
  double max_norms;            // the largest |a|^2 |b|^2 for which they are enough
  TargetFactor minus_product;  // -P
  BasisTerm term[max_primes];
};

struct ResidueBasis {
  int size;  // enough for any operands
  BasisPrime prime[max_primes];
  PrimeSet set[max_primes];

  /// For sums of `terms` products.
  ResidueBasis(const TargetRing& ring, int word_bits, int log_length, int terms);

  /// From the squares of the operands' Euclidean norms, whose product bounds every coefficient.
  [[nodiscard]] KOKKOS_FUNCTION int primes_for(double a_norm, double b_norm) const {
    int count = 1;
    while (count < size && a_norm * b_norm > set[count - 1].max_norms) ++count;
    return count;
  }
};

}  // namespace karyon::detail::polynomial_kernels
