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
  using Mail = Mailbox<typename Part::Message>;
  using Post = typename GridInverse<T, Blocks>::Post;

  GridTiles<T> tiles;
  Staging<T> staging;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Problem<T>& problem = tiles.problem;
    Mail* const mailboxes = team_scratch<Mail>(team);
    const int mailbox_count = tiles.tile_size * tiles.side;
    void* const images_or_board = mailboxes + mailbox_count;
    const Tile<T> tile(team, tiles.tile_size, problem, images_or_board);
    staging.template fetch<false>(team, problem.a, tile);

    const Seat seat = tiles.seat(team);
    const bool present = seat.m < tile.count;
    Part grid(seat.place, problem.order(), mailboxes);
    int info = 0;
    if (present) staging.with_input(problem.a, tile, seat.m, [&](const auto& a) { grid.read(a); });
    if (present && problem.factored)
      info = adopt_factor(grid, seat.place, matrix_at(problem.a, tile.first + seat.m));
    if (!problem.factored) info = grid.factor(team, problem.inverts());
    if (problem.inverts())
      GridInverse<T, Blocks>(team, grid, static_cast<Post*>(images_or_board), mailbox_count).run();
    if (present) {
      if (seat.place.p + seat.place.q == 0) problem.info(tile.first + seat.m) = info;
      staging.with_result(problem.result, tile, seat.m,
                          [&](const auto& result) { write(grid, seat.place, info, result); });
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

  template <class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION void write(Part& grid, GridPlace at, int info,
                                         const Matrix& result) const {
    const bool inverts = tiles.problem.inverts();
    const Real taint = Factorization<T>::taint(static_cast<Real>(info));
    const Matrix below = grid.own(result);
    const Matrix above = grid.own(result.transposed());
    grid.for_each_entry([&](int row, int column, const T& entry) {
      const bool on_diagonal = row == column && at.p == at.q;
      const T value = add_to_each_part(on_diagonal ? from_real<T>(real_part(entry)) : entry, taint);
      below(row, column) = value;
      if (!on_diagonal) above(row, column) = inverts ? conjugate(value) : in_each_part<T>(taint);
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

}  // namespace

template <class T>
void give_matrices_in_grids(Executor exec, const Problem<T>& problem) {
  with_blocks(problem, [&](auto blocks) {
    using Kernel = MatricesInGrids<T, blocks>;
    constexpr int resident = threads_holding<T>(blocks * (blocks + 5) / 2);
    const int side = ceil_div(problem.order(), blocks);
    const std::size_t mail_bytes = side * sizeof(typename Kernel::Mail);
    const Staging<T> staging = staging_for(problem, side, max_scratch_bytes - mail_bytes);
    const std::size_t board_bytes =
        problem.inverts() ? side * side * sizeof(typename Kernel::Post) : 0;
    const GridTiles<T> tiles(problem, side, resident,
                             mail_bytes + larger(staging.bytes_per_matrix(), board_bytes));
    for_each_team<resident, 1>(exec, "karyon::cholesky::matrices_in_grids", tiles.league,
                               Kernel{tiles, staging});
  });
}

template void give_matrices_in_grids(Executor, const Problem<float>&);
template void give_matrices_in_grids(Executor, const Problem<double>&);
template void give_matrices_in_grids(Executor, const Problem<Complex<float>>&);
template void give_matrices_in_grids(Executor, const Problem<Complex<double>>&);

}  // namespace karyon::detail::cholesky_kernels
