#pragma once

#include "backend/execution.hpp"
#include "cholesky/problem.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::cholesky_kernels {

/// Orders up to this have unrolled code of their own. Larger ones crowd a GPU thread's registers,
/// and each adds more to the build than the last.
template <class T>
inline constexpr int max_unrolled_order = is_complex<T> ? 4 : 10;

/// Up to this order no kernel takes workspace.
inline constexpr int max_order_without_workspace = 32;

/// The limit of the grids on a GPU.
inline constexpr int max_grid_order = 128;

/// The same for the grids of warps, and for the grids of threads in a batch that is not plain.
inline constexpr int max_warp_grid_order = 144;
template <class T>
inline constexpr int max_irregular_grid_order = is_complex<T> ? 64 : 96;

/// Fewer right-hand sides than this leave too much of a tile empty.
inline constexpr int many_columns = 8;

/// A GPU team of this many threads works on one square tile of a matrix at a time.
inline constexpr int tile_side = 32;

/// One GPU thread for each matrix, for orders 1 to max_unrolled_order.
template <class T>
void run_in_registers(Executor exec, const Problem<T>& problem);

/// A square grid of GPU threads for each matrix, for orders 2 to max_grid_order, or less if it is
/// packed or ragged.
template <class T>
void give_matrices_in_grids(Executor exec, const Problem<T>& problem);
template <class T>
void give_columns_in_grids(Executor exec, const Problem<T>& problem);

/// A square grid of warps for each matrix, on a GPU that has the matrix instruction.
void give_matrices_in_warps(Executor exec, const Problem<double>& problem);

/// Completes matrices whose lower triangles and info are written, for orders from 2.
template <class T>
void fill_upper_triangles(Executor exec, const Problem<T>& problem);

/// One vector lane for each matrix.
template <class T>
void run_in_lanes(Executor exec, const Problem<T>& problem);

/// Any order, by blocks.
template <class T>
void run_in_tiles(Executor exec, const Problem<T>& problem);
template <class T>
void run_in_panels(Executor exec, const Problem<T>& problem);

/// A GPU thread for each right-hand side, for orders up to tile_side.
template <class T>
void give_columns_from_one_tile(Executor exec, const Problem<T>& problem);

/// A GPU thread for each entry of L z.
template <class T>
void multiply_by_entries(Executor exec, const Problem<T>& problem);

/// Updates and downdates of any order: on a GPU, and on the host.
template <class T>
void rotate_in_bands(Executor exec, const Problem<T>& problem);
template <class T>
void rotate_rows(Executor exec, const Problem<T>& problem);

/// For order 0, on any back end.
template <class T>
void run_on_empty_matrices(Executor exec, const Problem<T>& problem);

}  // namespace karyon::detail::cholesky_kernels
