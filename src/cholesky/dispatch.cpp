#include "cholesky/dispatch.hpp"

namespace karyon::detail::cholesky_kernels {

template <class T>
Kernel choose_kernel(const Problem<T>& problem, const Machine& machine) {
  const int n = problem.order();
  if (n == 0 || n > max_parallel_order) return Kernel::plain;
  if (!machine.gpu) return Kernel::host_lanes;
  if (n <= max_unrolled_order<T>) return Kernel::device_registers;
  if (problem.gives_matrices()) return Kernel::device_grid_matrices;
  return Kernel::device_grid_columns;
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, choose_kernel)

}  // namespace karyon::detail::cholesky_kernels
