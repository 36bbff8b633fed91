#include "cholesky/plan.hpp"

#include <utility>

#include "backend/has_device.hpp"
#include "cholesky/dispatch.hpp"

namespace karyon::detail::cholesky_kernels {

template <class T>
Problem<T> problem_of(const CholeskyCall<T>& call) {
  Problem<T> problem{.operation = call.operation,
                     .factored = call.options.factored,
                     .conjugated = call.options.triangle == Triangle::upper,
                     .least_shares = call.options.tolerance.template shares<RealOf<T>>(),
                     .a = call.a,
                     .b = call.b,
                     .result = call.result,
                     .numbers = call.numbers,
                     .info = call.info};
  // Empty matrices may have strides but no memory to step through.
  if (problem.order() == 0) problem.a.stride[0] = problem.result.stride[0] = 0;
  if (problem.conjugated) {
    std::swap(problem.a.stride[1], problem.a.stride[2]);
    if (problem.gives_matrices()) std::swap(problem.result.stride[1], problem.result.stride[2]);
  }
  return problem;
}

template <class T>
void run(Executor exec, const Problem<T>& problem) {
  const Kernel kernel = choose_kernel(problem, machine_of(exec));
  if (kernel == Kernel::plain) return run_in_workspace(exec, problem);
  if (kernel == Kernel::host_lanes) return run_in_lanes(exec, problem);
  if constexpr (has_device) {
    if (kernel == Kernel::device_registers) return run_in_registers(exec, problem);
    if (kernel == Kernel::device_grid_matrices) return give_matrices_in_grids(exec, problem);
    if (kernel == Kernel::device_grid_columns) return give_columns_in_grids(exec, problem);
  }
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, problem_of)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run)

}  // namespace karyon::detail::cholesky_kernels
