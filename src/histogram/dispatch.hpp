#pragma once

#include <karyon/histogram/options.hpp>

#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

enum class Kernel {
  atomics,
  host_across_rows,
  host_copies,
  host_scratch,
  host_two_level,
  device_adjacent_rows,
  device_column,
  device_scratch,
  device_two_level,
  device_weights
};

/// What the choice knows of one fill.
struct FillShape {
  const Grid& grid;
  const Column& samples;  ///< of the first axis
  Cell kept_cells;        ///< the bins, and the flow cells unless those are dropped
  HistogramMethod method;
  Index budget;  ///< the most bytes of workspace
};

struct Choice {
  Kernel kernel;
  Index pass_size;  ///< the samples of a row that one pass takes
  Index workspace_bytes = 0;
  int parts = 1;  ///< of each row, for host_copies
};

template <class Kind>
Choice choose_kernel(const FillShape& fill, const Machine& machine);

}  // namespace karyon::detail::histogram_kernels
