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

/// Such a grid has 8 x 8 threads, and little padding.
bool fills_two_warps(int n) { return n > 60 && n <= 64; }

/// Past one tile, a grid still wins where its one launch and its registers spare tiles a pass or a
/// copy.
template <class T>
bool suits_grid(const Problem<T>& problem) {
  const int n = problem.order();
  if (n > (problem.plain() ? max_grid_order : max_irregular_grid_order<T>)) return false;
  const bool in_soa = interleaved(problem.a);
  const bool copied = in_soa || problem.a.packed;
  // A grid works on the padding of a ragged matrix too.
  if (problem.ragged()) return problem.gives_matrices() && in_soa && n <= 72;
  if (problem.inverts() && (!is_complex<T> || n <= 96)) return true;
  if (problem.gives_matrices()) return copied || n <= 44 || fills_two_warps(n);
  if (problem.factored && problem.columns() <= 2) return false;
  if (is_complex<T>) return n <= (in_soa ? 96 : problem.columns() > 2 ? 64 : 44);
  return n <= (copied || problem.columns() > 2 ? 96 : 64);
}

template <class T>
bool suits_warps(const Problem<T>& problem, const DeviceLimits& limits) {
  const int n = problem.order();
  if (!std::is_same_v<T, double> || !limits.matrix_instruction || !problem.gives_matrices() ||
      interleaved(problem.a) || interleaved(problem.result))
    return false;
  if (problem.inverts()) return n > 64 && n <= max_warp_grid_order;
  return n > 48 && n <= max_grid_order && !fills_two_warps(n);
}

template <class T>
Kernel device_kernel(const Problem<T>& problem, const DeviceLimits& limits) {
  const int n = problem.order();
  const bool has_many_columns = problem.columns() >= many_columns;
  if (suits_warps(problem, limits)) return Kernel::device_warps;
  if (problem.updates()) return Kernel::device_rotations;
  if (problem.operation == Operation::multiply)
    return n > tile_side && has_many_columns ? Kernel::device_tiles : Kernel::device_entries;
  if (n > tile_side && (has_many_columns || !suits_grid(problem))) return Kernel::device_tiles;
  const bool few_matrices = problem.columns() > 64 * problem.batch();
  if (few_matrices || (n > max_unrolled_order<T> && has_many_columns && !interleaved(problem.b)))
    return Kernel::device_one_tile;
  if (n <= max_unrolled_order<T>) return Kernel::device_registers;
  return problem.gives_matrices() ? Kernel::device_grid_matrices : Kernel::device_grid_columns;
}

}  // namespace

template <class T>
Kernel choose_kernel(const Problem<T>& problem, const Machine& machine) {
  if (problem.order() == 0) return Kernel::empty;
  return machine.gpu ? device_kernel(problem, *machine.gpu) : host_kernel(problem, machine.threads);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, choose_kernel)

}  // namespace karyon::detail::cholesky_kernels
