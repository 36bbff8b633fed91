// The columns of a fit's matrix of regressors. Most are a few signals under many delays, so they
// are kept in runs, in which each column is the one before it, one sample later.
#pragma once

#include <karyon/volterra/detail/fit_calls.hpp>

#include <vector>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "volterra/term_layout.hpp"

namespace karyon::detail::volterra_kernels {

inline constexpr int max_fit_coefficients = 4096;
inline constexpr int max_run_length = 64;

/// A product of up to three samples, or one sample times a power of another's envelope.
struct alignas(16) Regressor {
  int lags[3] = {};  ///< those that it does not use repeat the first
  std::uint8_t factors = 0;
  std::uint8_t power = 0;
  bool conjugates = false;  ///< the last factor

  [[nodiscard]] KOKKOS_FUNCTION int degree() const { return factors + power; }
  [[nodiscard]] KOKKOS_FUNCTION int samples() const { return power > 0 ? 2 : factors; }
};

struct Run {
  Regressor leader;
  int first;  ///< column
  int count;
};

struct FitColumn {
  int run;
  int shift;                  ///< behind the run's leader
  int copies;                 ///< the caller's coefficients that share its value equally
  std::uint32_t leaders = 0;  ///< bit k tells whether the column k further on leads a run
};

/// The last run and column stand for y.
struct FitLayout {
  std::vector<Run> runs;
  std::vector<FitColumn> columns;
  /// For each of the caller's coefficients: by order, and in C order within a kernel.
  std::vector<int> column_of;
  int longest_shift = 0;
  Lags lags = {0, 1};  ///< all that any column reads, and 0

  [[nodiscard]] int unknowns() const { return static_cast<int>(columns.size()) - 1; }
};

/// Checks the model too.
template <class T>
FitLayout fit_layout_of(const Checks& check, const FitModel<T>& model);

}  // namespace karyon::detail::volterra_kernels
