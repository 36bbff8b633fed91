#pragma once

#include <karyon/histogram/options.hpp>

#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

enum class Kernel {
  atomics,
  byte_counts,
  host_across_rows,
  host_copies,
  host_scratch,
  host_short_rows,
  host_two_level,
  device_adjacent_rows,
  device_column,
  device_rows,
  device_sorting,
  device_tables,
  device_two_level,
  device_variations
};

/// What Kernel::byte_counts takes for each row.
inline constexpr Index byte_counts_workspace = byte_values * sizeof(std::uint64_t);

/// What the choice knows of one fill.
struct FillShape {
  const Samples& samples;
  Cell kept_cells;
  HistogramMethod method;
  Index budget;  ///< the most bytes of workspace
};

struct Choice {
  Kernel kernel;
  Index pass_size;  ///< the samples of a row that one pass takes
  Index workspace_bytes = 0;
  int parts = 1;  ///< of each row, for host_copies
  bool surveys = false;
};

template <class Kind>
GroupShape group_shape(const Samples& samples, bool on_gpu) {
  if (!on_gpu) return GroupShape::on_host(Kind::numbers);
  const int bytes = weight_bytes(samples);
  return GroupShape::on_device(!is_averaging<Kind> ? bytes : bytes == 0 ? 8 : 16);
}

template <class Kind>
Choice choose_kernel(const FillShape& fill, const Machine& machine);

/// Whether a kernel of their own takes rounded sums of many weights. Otherwise each weight counts
/// as a sample.
bool prefers_sum_variations(const FillShape& fill, Variations variations, const Machine& machine);

/// How many rows to count together, as one more axis; 1 where kernels take them as rows.
Index rows_to_join(const FillShape& fill, const Machine& machine);

/// Whether to look up the bins of bytes in a table.
bool tabulates_bytes(const Samples& samples, Kernel kernel, const Machine& machine);

}  // namespace karyon::detail::histogram_kernels
