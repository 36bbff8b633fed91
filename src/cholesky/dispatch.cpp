#include "cholesky/dispatch.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
Kernel host_kernel(const Problem<T>& problem, int threads) {
  const int n = problem.order();
  // Panels would take a whole cache line for each entry of a long batch in SOA.
  const bool long_streams = interleaved(problem.a) && problem.batch() >= 8 * threads;
  // Lanes work on the padding of a ragged matrix too.
  const int most = problem.ragged() ? (long_streams ? 128 : 32) : (long_streams ? 384 : 56);
  // Lanes that have no matrix cost as much as the others.
  const bool fills_lanes = n < 8 || problem.batch() >= 4;
  if (n <= most && fills_lanes && problem.columns() <= 64 * problem.batch())
    return Kernel::host_lanes;
  return problem.updates() ? Kernel::host_rotations : Kernel::host_panels;
}

/// Past one tile, a grid still wins where its one launch and its registers spare tiles a pass or a
/// copy.
template <class T>
bool suits_grid(const Problem<T>& problem) {
  const int n = problem.order();
  if (n > max_grid_order || !problem.plain()) return false;
  const bool copied = interleaved(problem.a);
  if (!problem.gives_matrices()) return n <= (copied ? 96 : 64);
  const bool fills_two_warps = n > 60 && n <= 64;
  return problem.inverts() || copied || n <= 44 || fills_two_warps;
}

template <class T>
Kernel device_kernel(const Problem<T>& problem) {
  const int n = problem.order();
  const bool many_columns = problem.columns() >= 8;
  if (problem.updates()) return Kernel::device_rotations;
  if (problem.operation == Operation::multiply)
    return n > tile_side && many_columns ? Kernel::device_tiles : Kernel::device_entries;
  if (n > tile_side && (many_columns || !suits_grid(problem))) return Kernel::device_tiles;
  const bool few_matrices = problem.columns() > 64 * problem.batch();
  if (few_matrices || (n > max_unrolled_order<T> && many_columns && !interleaved(problem.b)))
    return Kernel::device_one_tile;
  if (n <= max_unrolled_order<T>) return Kernel::device_registers;
  return problem.gives_matrices() ? Kernel::device_grid_matrices : Kernel::device_grid_columns;
}

}  // namespace

template <class T>
Kernel choose_kernel(const Problem<T>& problem, const Machine& machine) {
  if (problem.order() == 0) return Kernel::empty;
  return machine.gpu ? device_kernel(problem) : host_kernel(problem, machine.threads);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, choose_kernel)

}  // namespace karyon::detail::cholesky_kernels
