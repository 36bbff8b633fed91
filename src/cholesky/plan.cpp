#include "cholesky/plan.hpp"

#include <utility>

#include "backend/has_device.hpp"
#include "cholesky/dispatch.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// A packed upper triangle is its transposed lower one already.
template <class T>
Matrices<T> lower_triangles(Strided<T, 3> view, Index n, bool packed, bool upper) {
  if (packed)
    return {{view.data, {view.extent[0], n, n}, {view.stride[0], 0, view.stride[1]}},
            true,
            view.stride[1]};
  if (upper) std::swap(view.stride[1], view.stride[2]);
  return {view};
}

}  // namespace

template <class T>
Problem<T> problem_of(const CholeskyCall<T>& call) {
  const bool upper = call.options.triangle == Triangle::upper;
  const Index n = order_of(call);
  Problem<T> problem{.operation = call.operation,
                     .factored = call.options.factored || call.operation == Operation::multiply,
                     .conjugated = upper,
                     .least_shares = call.options.tolerance.template shares<RealOf<T>>(),
                     .a = lower_triangles(call.a, n, call.packed, upper),
                     .b = call.b,
                     .result = {call.result},
                     .numbers = call.numbers,
                     .info = call.info,
                     .sizes = call.sizes.data,
                     .size_stride = call.sizes.stride[0]};
  if (problem.gives_matrices() || problem.updates())
    problem.result = lower_triangles(call.result, n, call.packed, upper);
  return problem;
}

template <class T>
void run(Executor exec, const Problem<T>& problem) {
  const Kernel kernel = choose_kernel(problem, machine_of(exec));
  if (kernel == Kernel::empty) return run_on_empty_matrices(exec, problem);
  if (kernel == Kernel::host_lanes) return run_in_lanes(exec, problem);
  if (kernel == Kernel::host_panels) return run_in_panels(exec, problem);
  if (kernel == Kernel::host_rotations) return rotate_rows(exec, problem);
  if constexpr (has_device) {
    if (kernel == Kernel::device_registers) return run_in_registers(exec, problem);
    if (kernel == Kernel::device_grid_matrices) return give_matrices_in_grids(exec, problem);
    if (kernel == Kernel::device_grid_columns) return give_columns_in_grids(exec, problem);
    if (kernel == Kernel::device_one_tile) return give_columns_from_one_tile(exec, problem);
    if (kernel == Kernel::device_tiles) return run_in_tiles(exec, problem);
    if constexpr (std::is_same_v<T, double>) {
      if (kernel == Kernel::device_warps) return give_matrices_in_warps(exec, problem);
    }
    if (kernel == Kernel::device_entries) return multiply_by_entries(exec, problem);
    if (kernel == Kernel::device_rotations) return rotate_in_bands(exec, problem);
  }
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, problem_of)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run)

}  // namespace karyon::detail::cholesky_kernels
