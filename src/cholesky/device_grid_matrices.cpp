// Factors and inverses of larger matrices on a GPU, each in a grid of threads.
#include "cholesky/algorithms.hpp"
#include "cholesky/device_grid_inverse.hpp"
#include "cholesky/device_grid_tiles.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

template <class T, int Blocks>
struct MatricesInGrids {
  using Real = RealOf<T>;
  using Part = GridPart<T, Blocks>;
  using Mail = typename Part::Mail;
  using Floors = typename Part::Floors;
  using Post = typename GridInverse<T, Blocks>::Post;

  GridTiles<T> tiles;
  Staging<T> staging;
  bool lower_only;
  int image_bytes;  ///< of the tile. The floors follow, and the board later takes the place of both

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Problem<T>& problem = tiles.problem;
    Mail* const mailboxes = team_scratch<Mail>(team);
    const int mailbox_count = tiles.tile_size() * tiles.side;
    void* const images_or_board = mailboxes + mailbox_count;
    const StagedTile<T> tile{tiles.tiling.tile(team.league_rank()),
                             static_cast<T*>(images_or_board)};
    staging.template fetch<false>(team, problem.a, tile);

    const Seat seat = tiles.seat(team);
    const bool present = seat.m < tile.count;
    Part grid(seat.place, problem.order(), mailboxes);
    auto* const floors =
        reinterpret_cast<Floors*>(static_cast<char*>(images_or_board) + image_bytes);
    int info = 0;
    if (present) staging.with_input(problem.a, tile, seat.m, [&](const auto& a) { grid.read(a); });
    if (present && problem.factored)
      info = adopt_factor(grid, seat.place, matrix_at(problem.a, tile.first + seat.m));
    if (!problem.factored)
      info = grid.factor(team, problem.least_shares, floors, problem.inverts());
    if (problem.inverts())
      GridInverse<T, Blocks>(team, grid, static_cast<Post*>(images_or_board), mailbox_count).run();
    deliver(team, grid, seat.m, info, tile.images);
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(const Team& team, Part& grid, int m, int info,
                                           T* images) const {
    const Problem<T>& problem = tiles.problem;
    // Kept from the start, the tile would crowd the registers.
    const StagedTile<T> tile{tiles.tiling.tile(static_cast<int>(recomputed(team.league_rank()))),
                             images};
    if (m < tile.count) {
      if (grid.at.p + grid.at.q == 0) problem.info(tile.first + m) = info;
      if (lower_only) {
        write<false>(grid, info, matrix_at(problem.result, tile.first + m));
      } else {
        staging.with_result(problem.result, tile, m,
                            [&](const auto& result) { write<true>(grid, info, result); });
      }
    }
    staging.deliver(team, problem.result, tile);
  }

  /// Brings a factor to unit form, and returns info.
  KOKKOS_FORCEINLINE_FUNCTION int adopt_factor(Part& grid, GridPlace at,
                                               const MatrixAt<const T>& a) const {
    const auto diagonal = [&](int j) { return real_part(a(j, j)); };
    Real reciprocal[Blocks];
    KARYON_UNROLL
    for (int column = 0; column < Blocks; ++column) {
      reciprocal[column] =
          1 / diagonal(smaller(at.q + at.side * column, tiles.problem.order() - 1));
    }
    grid.for_each_entry([&](int row, int column, T& entry) {
      entry = (row == column && at.p == at.q ? from_real<T>(1) : entry) * reciprocal[column];
    });
    return static_cast<int>(first_bad_root<Real>(tiles.problem.order(), diagonal));
  }

  template <bool Whole, class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION void write(Part& grid, int info, const Matrix& result) const {
    const bool inverts = tiles.problem.inverts();
    const Real taint = Factorization<T>::taint(static_cast<Real>(info));
    const Matrix below = grid.own(result);
    const Matrix above = grid.own(result.transposed());
    grid.for_each_entry([&](int row, int column, const T& entry) {
      const bool on_diagonal = row == column && grid.at.p == grid.at.q;
      const T value = add_to_each_part(on_diagonal ? from_real<T>(real_part(entry)) : entry, taint);
      below(row, column) = value;
      if (Whole && !on_diagonal)
        above(row, column) = inverts ? conjugate(value) : in_each_part<T>(taint);
    });
  }
};

/// A grid reaches memory well enough by itself in SOA, and where its rows write whole sectors.
template <class T>
Staging<T> staging_for(const Problem<T>& problem, int side, std::size_t room) {
  const bool whole_sectors = side * sizeof(T) % sector_bytes == 0 &&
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
  const Strided<T, 3>& result = tiles.problem.result;
  if (!interleaved(result) || result.stride[0] != 1) return false;
  const int tile_bytes = tiles.tile_size() * sizeof(T);
  if (tile_bytes < sector_bytes) return true;
  const bool outgrows_cache =
      tiles.league.teams * tiles.league.team_size > limits.resident_threads();
  return outgrows_cache && !on_sectors(result, 0) &&
         tile_bytes <= (tiles.problem.inverts() ? 1 : 8) * sector_bytes;
}

}  // namespace

template <class T>
void give_matrices_in_grids(Executor exec, const Problem<T>& problem) {
  const DeviceLimits limits = device_limits(exec);
  with_blocks(problem, [&](auto blocks) {
    using Kernel = MatricesInGrids<T, blocks>;
    constexpr int resident = threads_holding<T>(blocks * (blocks + 5) / 2);
    const int side = ceil_div(problem.order(), blocks);
    const std::size_t mail_bytes = side * sizeof(typename Kernel::Mail);
    const std::size_t floor_bytes = side * sizeof(typename Kernel::Floors);
    const Staging<T> staging =
        staging_for(problem, side, limits.team_scratch_bytes - mail_bytes - floor_bytes);
    const std::size_t board_bytes =
        problem.inverts() ? side * side * sizeof(typename Kernel::Post) : 0;
    const GridTiles<T> tiles(
        limits, problem, side, resident,
        mail_bytes + larger(staging.bytes_per_matrix() + floor_bytes, board_bytes));
    const auto image_bytes = static_cast<int>(tiles.tile_size() * staging.bytes_per_matrix());
    const bool lower_only = upper_pays_apart(limits, tiles);
    for_each_team<resident, 1>(exec, "karyon::cholesky::matrices_in_grids", tiles.league,
                               Kernel{tiles, staging, lower_only, image_bytes});
    if (lower_only) fill_upper_triangles(exec, problem);
  });
}

template void give_matrices_in_grids(Executor, const Problem<float>&);
template void give_matrices_in_grids(Executor, const Problem<double>&);
template void give_matrices_in_grids(Executor, const Problem<Complex<float>>&);
template void give_matrices_in_grids(Executor, const Problem<Complex<double>>&);

}  // namespace karyon::detail::cholesky_kernels
