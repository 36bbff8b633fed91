#pragma once

#include <bit>
#include <cstdint>

#include "backend/scalar.hpp"
#include "math/modular.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Where a product's coefficients live: modulo any integer from 2 up, or modulo the size of a word.
///
/// A modulus is an odd part times a power of two. Products are Montgomery's modulo the first, wrap
/// modulo the second, and are joined by the Chinese remainder theorem.
class TargetRing {
 public:
  TargetRing() = default;
  explicit TargetRing(std::uint64_t modulus)
      : modulus_(modulus),
        twos_(std::countr_zero(modulus)),
        inverse_(inverse_mod_word(odd_part())),
        radix_squared_(power_mod(2, 128, odd_part())) {}

  /// 0 where the arithmetic wraps.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t modulus() const { return modulus_; }

  /// Any word, in the form that multiply_add() takes its factor.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t factor(std::uint64_t word) const {
    return modulus_ == 0 ? word : pack(reduce_product(word, radix_squared_), word);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t negate(std::uint64_t factor) const {
    if (modulus_ == 0) return 0 - factor;
    const std::uint64_t residue = factor >> twos_;
    return pack(residue == 0 ? 0 : odd_part() - residue, 0 - factor);
  }

  /// sum + word factor, for a reduced sum and any word.
  template <class Word>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word multiply_add(Word sum, std::uint64_t word,
                                                              std::uint64_t factor) const {
    if (modulus_ == 0) return sum + static_cast<Word>(word) * static_cast<Word>(factor);
    std::uint64_t term = reduce_product(word, factor >> twos_);
    // The multiple of the odd part that gives the term the low bits of the product.
    if (twos_ != 0) term += odd_part() * low_bits((word * factor - term) * inverse_);
    return static_cast<Word>(sum >= modulus_ - term ? sum - (modulus_ - term) : sum + term);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t odd_part() const {
    return modulus_ >> twos_;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t low_bits(std::uint64_t word) const {
    return word & ((std::uint64_t{1} << twos_) - 1);
  }

  /// A factor is its Montgomery residue modulo the odd part, above its own low bits.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t pack(std::uint64_t residue,
                                                               std::uint64_t word) const {
    return residue << twos_ | low_bits(word);
  }

  /// a b / 2^64 modulo the odd part, for b below it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t reduce_product(std::uint64_t a,
                                                                         std::uint64_t b) const {
    const std::uint64_t high = high_product(a, b);
    const std::uint64_t excess = high_product(a * b * inverse_, odd_part());
    return high - excess + (high < excess ? odd_part() : 0);
  }

  std::uint64_t modulus_ = 0;
  int twos_ = 0;
  std::uint64_t inverse_ = 0;
  std::uint64_t radix_squared_ = 0;
};

}  // namespace karyon::detail::polynomial_kernels
