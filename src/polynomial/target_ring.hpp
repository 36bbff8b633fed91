#pragma once

#include <cstdint>

#include "backend/scalar.hpp"
#include "math/modular.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Where a product's coefficients live: modulo an odd prime below 2^64, or modulo the size of a
/// word.
class TargetRing {
 public:
  TargetRing() = default;
  explicit TargetRing(std::uint64_t prime)
      : prime_(prime),
        inverse_(inverse_mod_word(prime)),
        radix_squared_(power_mod(2, 128, prime)) {}

  /// 0 where the arithmetic wraps.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t prime() const { return prime_; }

  /// Whether the NTT can work modulo the prime itself.
  [[nodiscard]] KOKKOS_FUNCTION bool is_small_prime() const {
    return prime_ != 0 && prime_ < 1 << 30;
  }

  /// Any word, in the form that multiply_add() takes its factor: Montgomery's, under a prime.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t factor(std::uint64_t word) const {
    return prime_ == 0 ? word : reduce_product(word, radix_squared_);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t negate(std::uint64_t factor) const {
    return factor == 0 ? 0 : prime_ - factor;
  }

  /// sum + word factor, for a reduced sum and any word.
  template <class Word>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word multiply_add(Word sum, std::uint64_t word,
                                                              std::uint64_t factor) const {
    if (prime_ == 0) return sum + static_cast<Word>(word) * static_cast<Word>(factor);
    const std::uint64_t term = reduce_product(word, factor);
    return static_cast<Word>(sum >= prime_ - term ? sum - (prime_ - term) : sum + term);
  }

 private:
  /// a b / 2^64 modulo the prime, for b below it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t reduce_product(std::uint64_t a,
                                                                         std::uint64_t b) const {
    const std::uint64_t high = high_product(a, b);
    const std::uint64_t excess = high_product(a * b * inverse_, prime_);
    return high - excess + (high < excess ? prime_ : 0);
  }

  std::uint64_t prime_ = 0;
  std::uint64_t inverse_ = 0;
  std::uint64_t radix_squared_ = 0;
};

}  // namespace karyon::detail::polynomial_kernels
