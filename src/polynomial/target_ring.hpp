#pragma once

#include <bit>
#include <cstdint>

#include "backend/scalar.hpp"
#include "math/modular.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Where a product's coefficients live: modulo any integer from 2 up. Its functions take 64-bit
/// words, or vectors of them.
///
/// A modulus is an odd part times a power of two. Products are Montgomery's modulo the first, wrap
/// modulo the second, and are joined by the Chinese remainder theorem.
class TargetRing {
 public:
  TargetRing() = default;
  explicit TargetRing(std::uint64_t modulus)
      : modulus_(modulus),
        twos_(std::countr_zero(modulus)),
        odd_(modulus >> twos_),
        radix_squared_(power_mod(2, 128, odd_.value)) {}

  /// 0 where the arithmetic is Wrapping instead.
  [[nodiscard]] KARYON_INLINE std::uint64_t modulus() const { return modulus_; }

  /// Any word, in the form that multiply_add() takes its factor.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words factor(Words word) const {
    return pack(odd_.reduce_product(word, in_lanes<Words>(radix_squared_)), word);
  }

  template <class Words>
  [[nodiscard]] KARYON_INLINE Words negate(Words factor) const {
    const Words residue = factor >> twos_;
    return pack(residue == 0 ? residue : odd_.value - residue, 0 - factor);
  }

  /// sum + word factor, for a reduced sum and any word.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words multiply_add(Words sum, Words word, Words factor) const {
    Words term = odd_.reduce_product(word, factor >> twos_);
    // The multiple of the odd part that gives the term the low bits of the product.
    if (twos_ != 0) term += odd_.value * low_bits((word * factor - term) * odd_.inverse);
    return sum >= modulus_ - term ? sum - (modulus_ - term) : sum + term;
  }

 private:
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words low_bits(Words word) const {
    return word & ((std::uint64_t{1} << twos_) - 1);
  }

  /// A factor is its Montgomery residue modulo the odd part, above its own low bits.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words pack(Words residue, Words word) const {
    return residue << twos_ | low_bits(word);
  }

  std::uint64_t modulus_ = 0;
  int twos_ = 0;
  OddModulus odd_;
  std::uint64_t radix_squared_ = 0;
};

/// The same modulo the size of any word.
struct Wrapping {
  template <class Words>
  KARYON_INLINE static Words factor(Words word) {
    return word;
  }
  template <class Words>
  KARYON_INLINE static Words negate(Words factor) {
    return 0 - factor;
  }
  template <class Words>
  KARYON_INLINE static Words multiply_add(Words sum, Words word, Words factor) {
    return sum + word * factor;
  }
};

}  // namespace karyon::detail::polynomial_kernels
