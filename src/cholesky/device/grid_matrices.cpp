// Factors and inverses of larger matrices on a GPU, each in a grid of threads.
#include "cholesky/device/grid_inverse.hpp"
#include "cholesky/device/grid_tiles.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

template <class T, int Blocks, bool Plain>
struct MatricesInGrids {
  using Real = RealOf<T>;
  using Part = GridPart<T, Blocks>;
  using Buffer = typename Part::Buffer;
  using Floors = typename Part::Floors;
  using RowPart = typename GridInverse<T, Blocks>::RowPart;

  /// The panel of an inverse takes the place of the images and floors, once those are used.
  struct Scratch {
    Buffer* buffers;
    RowPart* panel;
    T* images;
    Floors* floors;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, int grid_rows, int image_entries,
                                        int panel_parts = 0)
        : buffers(arena.take<Buffer>(grid_rows)),
          panel(arena.overlay<RowPart>(panel_parts)),
          images(arena.take<T>(image_entries)),
          floors(arena.take<Floors>(grid_rows)) {}
  };

  GridTiles<T> tiles;
  Staging<T> staging;
  bool lower_only;
  int image_entries;  ///< of the tile

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Problem<T>& problem = tiles.problem;
    const int grid_rows = tiles.tile_size() * tiles.side;
    const auto scratch = scratch_arrays<Scratch>(team, grid_rows, image_entries);
    const StagedTile<T> tile{tiles.tiling.tile(team.league_rank()), scratch.images};
    staging.template fetch<false>(team, seen_as<Plain>(problem.a), tile);

    const ThreadPlace thread = tiles.place_of(team);
    const bool present = thread.m < tile.count;
    Part grid(thread.place, problem.order(), scratch.buffers);
    const int size = Plain || !present ? problem.order() : problem.size_of(tile.first + thread.m);
    int info = 0;
    if (present)
      staging.with_input(seen_as<Plain>(problem.a), tile, thread.m,
                         [&](const auto& a) { grid.read(a, size); });
    if (present && problem.factored)
      info = adopt_factor(grid, thread.place,
                          matrix_at(seen_as<Plain>(problem.a), tile.first + thread.m), size);
    if (!problem.factored)
      info = grid.factor(team, problem.least_shares, scratch.floors, problem.inverts());
    if (problem.inverts()) GridInverse<T, Blocks>(team, grid, scratch.panel, grid_rows).run();
    deliver(team, grid, thread.m, info, tile.images);
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(const Team& team, Part& grid, int m, int info,
                                           T* images) const {
    const Problem<T>& problem = tiles.problem;
    // Kept from the start, the tile would crowd the registers.
    const StagedTile<T> tile{tiles.tiling.tile(static_cast<int>(recomputed(team.league_rank()))),
                             images};
    if (m < tile.count) {
      const int size = Plain ? problem.order() : problem.size_of(tile.first + m);
      if (grid.at.p + grid.at.q == 0)
        problem.info(tile.first + m) = !Plain && size == bad_size ? bad_size : info;
      staging.with_result(seen_as<Plain>(problem.result), tile, m,
                          [&](const auto& result) { write(grid, info, size, result); });
    }
    staging.deliver(team, seen_as<Plain>(problem.result), tile);
  }

  /// Brings a factor to unit form, and returns info.
  KOKKOS_FORCEINLINE_FUNCTION int adopt_factor(Part& grid, GridPlace at, const MatrixAt<const T>& a,
                                               int size) const {
    const auto diagonal = [&](int j) { return j < size ? real_part(a(j, j)) : 1; };
    Real reciprocal[Blocks];
    KARYON_UNROLL
    for (int column = 0; column < Blocks; ++column) {
      reciprocal[column] = 1 / diagonal(at.q + at.side * column);
    }
    grid.for_each_entry(size, [&](int row, int column, T& entry) {
      entry = (row == column && at.p == at.q ? from_real<T>(1) : entry) * reciprocal[column];
    });
    return static_cast<int>(first_bad_root<Real>(tiles.problem.order(), diagonal));
  }

  template <class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION void write(Part& grid, int info, int size,
                                         const Matrix& result) const {
    const bool inverts = tiles.problem.inverts();
    const Real taint = Factorization<T>::taint(static_cast<Real>(info));
    const Matrix below = grid.own(result);
    const Matrix above = grid.own(result.transposed());
    const auto write_entries = [&](bool whole) {
      grid.for_each_entry(size, [&](int row, int column, const T& entry) {
        const bool on_diagonal = row == column && grid.at.p == grid.at.q;
        const T value =
            add_to_each_part(on_diagonal ? from_real<T>(real_part(entry)) : entry, taint);
        below(row, column) = value;
        if (whole && !on_diagonal)
          above(row, column) = inverts ? conjugate(value) : in_each_part<T>(taint);
      });
    };
    if (lower_only) return write_entries(false);
    write_entries(true);
  }
};

/// A grid reaches memory well enough by itself in SOA, and where its rows write whole sectors.
template <class T>
Staging<T> staging_for(const Problem<T>& problem, int side, std::size_t room) {
  const bool whole_sectors = !problem.a.packed && side * sizeof(T) % sector_bytes == 0 &&
                             (on_sectors(problem.result, 1) || on_sectors(problem.result, 2));
  const Staging<T> staging(problem, !interleaved(problem.a), !interleaved(problem.result));
  return whole_sectors || staging.bytes_per_matrix() > room ? Staging<T>(problem, false, false)
                                                            : staging;
}

/// A tile in SOA may write parts of sectors. That is cheap where it has just read them, but each of
/// those above the diagonal must first be fetched. A second pass writes them whole; for an inverse
/// it has to read too, so it pays only on the shortest tiles.
template <class T>
bool upper_pays_apart(const DeviceLimits& limits, const GridTiles<T>& tiles) {
  const Matrices<T>& result = tiles.problem.result;
  if (result.packed || tiles.problem.ragged() || !interleaved(result) || result.stride[0] != 1)
    return false;
  const int tile_bytes = tiles.tile_size() * sizeof(T);
  if (tile_bytes < sector_bytes) return true;
  const bool outgrows_cache =
      tiles.launch_shape.teams * tiles.launch_shape.team_size > limits.resident_threads();
  return outgrows_cache && !on_sectors(result, 0) &&
         tile_bytes <= (tiles.problem.inverts() ? 1 : 8) * sector_bytes;
}

}  // namespace

template <class T>
void give_matrices_in_grids(Executor exec, const Problem<T>& problem) {
  const DeviceLimits limits = device_limits(exec);
  with_blocks(problem, [&](auto blocks, auto plain) {
    using Functor = MatricesInGrids<T, blocks, plain>;
    constexpr int resident = threads_holding<T>(blocks * (blocks + 5) / 2);
    const int side = ceil_div(problem.order(), blocks);
    using Scratch = typename Functor::Scratch;
    const Staging<T> staging =
        staging_for(problem, side, limits.team_scratch_bytes - scratch_bytes<Scratch>(side, 0));
    const auto image_size = static_cast<int>(staging.bytes_per_matrix() / sizeof(T));
    const GridTiles<T> tiles(
        limits, problem, side, resident,
        scratch_bytes<Scratch>(side, image_size, problem.inverts() ? side * side : 0));
    const bool upper_apart = upper_pays_apart(limits, tiles);
    for_each_team<resident, 1>(
        exec, "karyon::cholesky::matrices_in_grids", tiles.launch_shape,
        Functor{tiles, staging, upper_apart || problem.a.packed, tiles.tile_size() * image_size});
    if (upper_apart) fill_upper_triangles(exec, problem);
  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, give_matrices_in_grids)

}  // namespace karyon::detail::cholesky_kernels
