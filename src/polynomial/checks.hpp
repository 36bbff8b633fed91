#pragma once

#include "core/checks.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

inline constexpr int max_length = 1 << 16;

/// The most coefficients that a row of a prepared matrix has, and the most rows.
inline constexpr Index max_row_size = 1 << 20;
inline constexpr Index max_matrix_rows = 1 << 10;

/// Returns its logarithm. A refusal reads `before`, the length, and `after`.
int checked_log_length(const Checks& check, Index length, int least, const char* before,
                       const char* after = "");

void check_modulus(const Checks& check, Modulus modulus, int log_length);

/// The type of a product's coefficients.
struct ElementType {
  int bits;
  bool is_signed;
};

void check_options(const Checks& check, const ProductOptions& options, int log_length,
                   ElementType type);

void check_rows(const Checks& check, Index length, const Footprint& a, const Footprint& b,
                const Footprint& c);

void check_prepared_by(const Checks& check, const PreparedSetup& prepared,
                       const ProductSetup& plan);

}  // namespace karyon::detail::polynomial_kernels
