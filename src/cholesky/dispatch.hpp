#pragma once

#include "backend/device_limits.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

enum class Kernel {
  empty,
  host_lanes,
  host_panels,
  host_rotations,
  device_entries,
  device_grid_columns,
  device_grid_matrices,
  device_one_tile,
  device_registers,
  device_rotations,
  device_tiles,
  device_warps
};

template <class T>
Kernel choose_kernel(const Problem<T>& problem, const Machine& machine);

}  // namespace karyon::detail::cholesky_kernels
