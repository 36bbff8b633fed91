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
  device_rows,
  device_sorting,
  device_tables,
  device_two_level
};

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
  return on_gpu ? GroupShape::on_device(weight_bytes(samples)) : GroupShape::on_host(Kind::numbers);
}

template <class Kind>
Choice choose_kernel(const FillShape& fill, const Machine& machine);

}  // namespace karyon::detail::histogram_kernels
