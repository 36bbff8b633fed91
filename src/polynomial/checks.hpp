#pragma once

#include "core/checks.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

inline constexpr int max_length = 1 << 16;
inline constexpr int max_ntt_length = 1 << 17;  ///< modulo NTT primes
inline constexpr int max_basis_size = 1 << 10;

/// The most coefficients that a row of a prepared matrix has, and the most rows.
inline constexpr Index max_row_size = 1 << 20;
inline constexpr Index max_matrix_rows = 1 << 10;

/// Returns its logarithm. A refusal reads `before`, the length, and `after`.
int checked_log_length(const Checks& check, Index length, int least, int most, const char* before,
                       const char* after = "");

/// `name` is that of the prime in a refusal.
void check_modulus(const Checks& check, Modulus modulus, int log_length,
                   const std::string& name = "modulus");
void check_basis(const Checks& check, const RnsBasis& basis, int log_length);
void check_is_method(const Checks& check, ProductMethod method);
void check_order(const Checks& check, SpectrumOrder order);

/// The type of a product's coefficients.
struct ElementType {
  int bits;
  bool is_signed;
};

void check_primes_fit(const Checks& check, const NttPrimes& primes, ElementType type);

inline int max_length_for(const ProductOptions& options) {
  return options.modulus || options.basis ? max_ntt_length : max_length;
}

void check_options(const Checks& check, const ProductOptions& options, int log_length,
                   ElementType type);

void check_prepared_by(const Checks& check, const PreparedSetup& prepared,
                       const ProductSetup& plan);

}  // namespace karyon::detail::polynomial_kernels
