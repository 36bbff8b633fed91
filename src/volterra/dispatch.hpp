#pragma once

#include "volterra/kernels.hpp"

namespace karyon::detail::volterra_kernels {

enum class Kernel {
  plain,
  host_rows,
  device_unrolled,
  device_across_channels,
  device_tiles,
  device_rows
};

struct Choice {
  Kernel kernel;
  Index parts = 1;     ///< into which the series is split between teams
  int row_choice = 0;  ///< for device_rows: a place in row_outputs
};

/// The numbers that hold the sums of a split kernel on a GPU, or the windows of the host threads.
template <class T>
Index workspace_size(const SeriesLayout& series, const Machine& machine);

/// `workspace` is how many numbers there are of those.
template <class T>
Choice choose_kernel(const SeriesLayout& series, const Signals<T>& signals, Index workspace,
                     const Machine& machine);

}  // namespace karyon::detail::volterra_kernels
