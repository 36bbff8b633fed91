#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace karyon {

/// Which outputs a signal of n samples gives under a memory of m. Outside the signal, x is 0.
enum class VolterraMode {
  valid,   ///< the n - m + 1 whose windows lie inside the signal
  causal,  ///< one for each sample, from rest
  full     ///< those, and m - 1 more
};

struct VolterraOptions {
  VolterraMode mode = VolterraMode::valid;
  /// Conjugates the last factor of orders 2 and 3.
  bool baseband = false;
};

struct VolterraPlanOptions {
  /// How many signals are streamed. By default one for each kernel, or 1 if the kernels are shared.
  std::optional<std::int64_t> channels = {};
  bool baseband = false;
};

/// A fit minimises the mean of |error|^2 plus `ridge` times the sum of |coefficient|^2, over all
/// outputs but `skip` at each end.
struct FitOptions {
  double ridge = 0;
  std::int64_t skip = 0;
};

struct VolterraFitOptions {
  double ridge = 0;
  std::int64_t skip = 0;
  bool baseband = false;
};

struct FitReport {
  double error_db;       ///< 10 log10(sum |error|^2 / sum |y|^2), over the outputs that were fitted
  std::int64_t samples;  ///< the number of those
};

/// The number of outputs.
constexpr std::int64_t volterra_length(std::int64_t samples, std::int64_t memory,
                                       VolterraMode mode = VolterraMode::valid) {
  if (mode == VolterraMode::valid) return std::max<std::int64_t>(samples - memory + 1, 0);
  return mode == VolterraMode::causal ? samples : samples + memory - 1;
}

}  // namespace karyon
