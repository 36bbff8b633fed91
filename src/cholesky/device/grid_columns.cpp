// Solutions, chi-squares and log-determinants of larger matrices on a GPU, each in a grid of
// threads.
#include "cholesky/device/grid_tiles.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

/// Replaces x by L^-1 x, or if Backward by L^-H x. Thread (p, q) has rows p + side * I of the
/// columns of grid column q. `observe(c, x_kc)` sees each result.
template <bool Backward, class T, int Blocks, int Width, class Reciprocal, class Observe>
KOKKOS_FORCEINLINE_FUNCTION void substitute(const Team& team, GridPart<T, Blocks, Width>& l,
                                            const Reciprocal& reciprocal,
                                            Packet<T, Width> (&x)[Blocks], const Observe& observe) {
  const GridPlace at = l.at;
  l.template for_each_pivot<Backward>([&](Pivot k) {
    if (!Backward) l.template send_column<false>(k);
    if (at.p == k.turn) {
      // Column k of L^H is row k of L.
      KARYON_UNROLL
      for (int column = 0; column <= k.block; ++column) {
        if (Backward) l.for_columns().value[column] = conjugate(l(k.block, column));
      }
      const RealOf<T> r = reciprocal(k.turn + at.side * k.block);
      KARYON_UNROLL
      for (int c = 0; c < Width; ++c)
        l.for_columns().value[Blocks + c] = x[k.block].value[c] = x[k.block].value[c] * r;
    }
    plain_barrier(team);
    const auto column = l.for_rows();
    const auto solved = l.for_columns();
    KARYON_UNROLL
    for (int c = 0; c < Width; ++c) {
      observe(c, solved.value[Blocks + c]);
      KARYON_UNROLL
      for (int row = 0; row < Blocks; ++row) {
        if (!(Backward ? k.follows(at.p, row) : k.precedes(at.p, row))) continue;
        x[row].value[c] =
            add_product(x[row].value[c], -column.value[row], solved.value[Blocks + c]);
      }
    }
  });
}

template <class T, int Blocks, bool Plain>
struct ColumnsInGrids {
  /// More columns would share each message, but cost occupancy where there is only one.
  static constexpr int columns_per_thread = 2;
  using Real = RealOf<T>;
  using Part = GridPart<T, Blocks, columns_per_thread>;
  using Buffer = typename Part::Buffer;
  using Floors = typename Part::Floors;
  using Row = Packet<T, columns_per_thread>;

  struct Scratch {
    Buffer* buffers;
    Diagonal<Real>* diagonals;
    Floors* floors;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, int grid_rows)
        : buffers(arena.take<Buffer>(grid_rows)),
          diagonals(arena.take<Diagonal<Real>>(grid_rows * Blocks)),
          floors(arena.take<Floors>(grid_rows)) {}
  };

  GridTiles<T> tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Problem<T>& problem = tiles.problem;
    const int n = problem.order();
    const auto scratch = scratch_arrays<Scratch>(team, tiles.tile_size() * tiles.side);

    const ThreadPlace thread = tiles.place_of(team);
    const GridPlace at = thread.place;
    const Tile tile = tiles.tiling.tile(team.league_rank());
    const Index m = tile.first + thread.m;
    const bool present = thread.m < tile.count;
    const int size = Plain || !present ? n : problem.size_of(m);
    const bool sized = Plain || size != bad_size;
    Part grid(at, n, scratch.buffers);
    if (present) grid.read(matrix_at(seen_as<Plain>(problem.a), m), size);
    auto info = static_cast<Real>(
        problem.factored ? 0 : grid.factor(team, problem.least_shares, scratch.floors, false));

    const auto diagonal = [&](int j) -> Diagonal<Real>& {
      return scratch.diagonals[j * tiles.tile_size() + thread.m];
    };
    if (at.p == at.q) {
      grid.for_each_entry(n, [&](int row, int column, const T& entry) {
        if (row == column)
          diagonal(at.p + at.side * row) = Diagonal<Real>::from_root(real_part(entry));
      });
    }
    team.team_barrier();
    const auto root = [&](int j) { return diagonal(j).value; };
    if (problem.factored) info = first_bad_root<Real>(n, root);
    const Real taint = Factorization<T>::taint(info);
    if (present && at.p + at.q == 0) {
      problem.info(m) = sized ? static_cast<int>(info) : bad_size;
      if (problem.operation == Operation::log_determinant && sized)
        problem.numbers(m, 0) = log_of_squared_product<Real>(n, root) + taint;
    }
    for (Index first = 0; first < problem.columns(); first += at.side * columns_per_thread) {
      solve(
          team, grid, [&](int j) { return diagonal(j).reciprocal; },
          {at, m, size, first + at.q, present && sized ? problem.columns() : 0}, taint);
    }
  }

  /// A thread's columns of matrix m are first, first + side, ... up to `end`.
  struct OwnColumns {
    GridPlace at;
    Index m;
    int size;
    Index first;
    Index end;
  };

  /// Calls `visit(i, column, entry)` for the thread's entries of the right-hand sides.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_unknown(const OwnColumns& own, Row (&x)[Blocks],
                                                    const Visit& visit) const {
    const Index p = recomputed(own.at.p);
    KARYON_UNROLL
    for (int c = 0; c < columns_per_thread; ++c) {
      const Index column = own.first + own.at.side * c;
      if (column >= own.end) break;
      KARYON_UNROLL
      for (int row = 0; row < Blocks; ++row) {
        const Index i = p + own.at.side * row;
        if (i < own.size) visit(i, column, x[row].value[c]);
      }
    }
  }

  template <class Reciprocal>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Team& team, Part& grid, const Reciprocal& reciprocal,
                                         const OwnColumns& own, Real taint) const {
    const Problem<T>& problem = tiles.problem;
    Row x[Blocks] = {};
    for_each_unknown(own, x, [&](Index i, Index column, T& entry) {
      entry = problem.oriented(problem.b(own.m, i, column));
    });
    Row squares{};
    substitute<false>(team, grid, reciprocal, x, [&](int c, const T& y) {
      squares.value[c] = add_product(squares.value[c], conjugate(y), y);
    });
    if (problem.operation == Operation::chi_square) {
      KARYON_UNROLL
      for (int c = 0; c < columns_per_thread; ++c) {
        const Index column = own.first + own.at.side * c;
        if (own.at.p == 0 && column < own.end)
          problem.numbers(own.m, column) = real_part(squares.value[c]) + taint;
      }
      return;
    }
    if (problem.operation == Operation::solve)
      substitute<true>(team, grid, reciprocal, x, [](int /*c*/, const T& /*x*/) {});
    for_each_unknown(own, x, [&](Index i, Index column, const T& entry) {
      static_cast<const Strided<T, 3>&>(problem.result)(own.m, i, column) =
          add_to_each_part(problem.oriented(entry), taint);
    });
  }
};

}  // namespace

template <class T>
void give_columns_in_grids(Executor exec, const Problem<T>& problem) {
  with_blocks(problem, [&](auto blocks, auto plain) {
    using Functor = ColumnsInGrids<T, blocks, plain>;
    constexpr int resident = threads_holding<T>(blocks * (blocks + 9) / 2);
    const int side = ceil_div(problem.order(), blocks);
    const GridTiles<T> tiles(device_limits(exec), problem, side, resident,
                             scratch_bytes<typename Functor::Scratch>(side));
    for_each_team<resident, 1>(exec, "karyon::cholesky::columns_in_grids", tiles.launch_shape,
                               Functor{tiles});
  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, give_columns_in_grids)

}  // namespace karyon::detail::cholesky_kernels
