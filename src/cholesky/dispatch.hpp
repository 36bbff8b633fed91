#pragma once

#include "backend/device_limits.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

enum class Kernel {
  plain,
  host_lanes,
  device_registers,
  device_grid_matrices,
  device_grid_columns
};

template <class T>
Kernel choose_kernel(const Problem<T>& problem, const Machine& machine);

}  // namespace karyon::detail::cholesky_kernels
