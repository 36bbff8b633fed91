// Factors and substitutions by tiles. A tile first takes away the product of the columns before it,
// and then is solved against the diagonal tile of its own.
#include "cholesky/device/tile_product.hpp"
#include "cholesky/device/tile_steps.hpp"
#include "cholesky/device/tile_triangle.hpp"
#include "core/copy.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T, bool Factors, bool Instruction>
struct SweepTiles {
  using Product = TileProduct<T, Instruction>;

  struct Scratch {
    union {
      typename Product::Scratch stages;
      TileImage<T> image;
    };
    TileTriangle<T> triangle;
    int shared;
  };

  /// One matrix's problem, turned so that the sweep goes forward. It has `rows` rows and `n`
  /// columns.
  struct Operands {
    MatrixAt<const T> l;
    MatrixAt<const T> c;
    MatrixAt<T> x;
    int rows;
    int n;
    Index first_counter;  ///< each row of tiles counts the columns that it has finished
    RealOf<T> taint;
  };

  struct Tile {
    int i;  ///< of its first entry
    int j;
    int height;
    int width;
    Index own_counter;
    Index pivot_counter;  ///< of the rows of L that it needs
  };

  Round<T> round;
  Sweep sweep;
  Strided<const T, 3> l;
  Strided<const T, 3> c;
  Strided<T, 3> x;
  int row_tiles;
  Progress progress;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    int task = round.whole ? team.league_rank() : progress.ticket(team, scratch.shared);
    // The tiles of a column share rows of L through the cache. A factor's would then all wait for
    // its diagonal.
    int own_row = Factors || round.whole ? 0 : pop_digit(task, row_tiles);
    const int m = pop_digit(task, static_cast<int>(round.count));
    if (Factors) own_row = pop_digit(task, row_tiles);
    const int own_column = task;
    const int n = round.size_of(m);
    const int columns = ceil_div(n, tile_side);
    if (own_column >= columns) return;
    const Operands operands = operands_of(m, n);
    const int rows =
        smaller(ceil_div(operands.rows, tile_side), round.whole ? row_tiles : own_row + 1);
    const int end_column = round.whole ? columns : own_column + 1;
    KARYON_NO_UNROLL
    for (int column = own_column; column < end_column; ++column) {
      const int begin = larger(own_row, Factors ? column : 0);
      const int end = inverts() ? smaller(rows, column + 1) : rows;
      KARYON_NO_UNROLL
      for (int row = begin; row < end; ++row) {
        const bool last = row + 1 == end;
        if (round.whole && (!last || column + 1 < columns))
          prefetch(team.team_rank(), operands,
                   tile_of(operands,
                           !last     ? row + 1
                           : Factors ? column + 1
                                     : 0,
                           column + last));
        finish_tile(team, scratch, operands, tile_of(operands, row, column), row == begin);
      }
    }
  }

  /// A factor's short tiles come first, where they have no product to subtract.
  KOKKOS_FORCEINLINE_FUNCTION static Tile tile_of(const Operands& operands, int row, int column) {
    const int missing = Factors ? round_up(operands.n, tile_side) - operands.n : 0;
    const auto start = [&](int number, int end) {
      return smaller(larger(number * tile_side - missing, 0), end);
    };
    const int i = start(row, operands.rows);
    const int j = start(column, operands.n);
    return {i,
            j,
            start(row + 1, operands.rows) - i,
            start(column + 1, operands.n) - j,
            operands.first_counter + row,
            operands.first_counter + (Factors ? column : row)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool inverts() const {
    return !Factors && sweep == Sweep::invert;
  }

  /// A conjugated problem's factor is the conjugate of `l`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool conjugates() const {
    return Factors || inverts() || (sweep == Sweep::backward) != round.problem.conjugated;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Operands operands_of(int m, int n) const {
    Operands operands{
        matrix_at(l, m), matrix_at(c, m), matrix_at(x, m), n, n, Index{m} * row_tiles, 0};
    if (Factors) return operands;
    if (sweep != Sweep::forward) operands.l = operands.l.flipped(n);
    if (inverts()) {
      operands.x = operands.x.flipped(n).transposed();
      return operands;
    }
    operands.rows = static_cast<int>(x.extent[1]);
    operands.taint = round.taint_of(m);
    if (sweep == Sweep::backward) {
      operands.c = operands.c.mirrored(n);
      operands.x = operands.x.mirrored(n);
    }
    return operands;
  }

  /// Later tiles of a column find its triangle in scratch.
  KOKKOS_FORCEINLINE_FUNCTION void finish_tile(const Team& team, Scratch& scratch,
                                               const Operands& operands, const Tile& tile,
                                               bool first_in_column) const {
    const int rank = team.team_rank();
    const int i = tile.i;
    const int j = tile.j;
    const int height = tile.height;
    const int width = tile.width;
    const bool makes_triangle = Factors && i == j;
    const int own = j + smaller(rank, width - 1);
    const RealOf<T> diagonal = makes_triangle ? real_part(operands.c(own, own)) : 0;
    if (first_in_column && !Factors) scratch.triangle.fetch(rank, operands.l.from(j, j), width);

    subtract_product(team, scratch, operands, tile);
    if (first_in_column && Factors && !makes_triangle) {
      progress.await(team, scratch.shared, tile.pivot_counter, tile.pivot_counter, j + 1);
      scratch.triangle.fetch(rank, operands.l.from(j, j), width);
    }
    await_scratch_copies(team);
    if (makes_triangle) {
      T& pivot = scratch.image[rank][rank];
      pivot = from_real<T>(diagonal + real_part(pivot));
      scratch.triangle.factor(team, rank, scratch.image[rank], width,
                              round.problem.least_shares.floor(own, diagonal));
    } else {
      scratch.triangle.substitute(scratch.image[rank], width, conjugates());
    }
    plain_barrier(team);

    const MatrixAt<T> result = operands.x.from(i, j);
    for_each_in_tile(rank, result, height, width, [&](int r, int s, T& entry) {
      entry = add_to_each_part(scratch.image[r][s], operands.taint);
    });
    if (!round.whole) progress.set(team, tile.own_counter, j + width);
    if (Factors && i > j && round.problem.operation == Operation::factor &&
        !round.problem.a.packed) {
      const MatrixAt<T> above = operands.x.from(j, i);
      for_each_in_tile(rank, above, width, height,
                       [](int /*r*/, int /*s*/, T& entry) { entry = T{}; });
    }
    plain_barrier(team);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int rank, const Operands& operands,
                                            const Tile& next) const {
    const int first = inverts() ? next.i : 0;
    if (!inverts()) prefetch_tile(rank, operands.c.from(next.i, next.j), next.height, next.width);
    if (first < next.j)
      prefetch_tile(rank, operands.x.from(next.i, first).read_only(), next.height,
                    smaller(tile_side / 2, next.j - first));
  }

  /// Leaves in the image what the columns before the tile have left of C.
  KOKKOS_FORCEINLINE_FUNCTION void subtract_product(const Team& team, Scratch& scratch,
                                                    const Operands& operands,
                                                    const Tile& tile) const {
    const int i = tile.i;
    const int j = tile.j;
    const int height = tile.height;
    const int width = tile.width;
    Product product(team);
    if (inverts()) {
      product.for_each([&](int r, int s, T& sum) { sum = from_real<T>(i + r == j + s ? 1 : 0); });
    } else {
      const MatrixAt<const T> given = operands.c.from(i, j);
      // The diagonal may be far larger than each product, so it is added last.
      const int reach = Factors && i == j ? -1 : tile_side;
      product.start_from(given, height, width, reach);
    }
    const TileRows<T> left{operands.x.from(i, 0).read_only(), height};
    const TileRows<T> right{operands.l.from(j, 0), width};
    KARYON_NO_UNROLL
    for (int done = inverts() ? i : 0; done < j;) {
      const int ready = round.whole ? j
                                    : smaller(progress.await(team, scratch.shared, tile.own_counter,
                                                             tile.pivot_counter, done + 1),
                                              j);
      product.subtract(scratch.stages, left, right, done, ready, conjugates());
      done = ready;
    }
    product.for_each([&](int r, int s, const T& sum) { scratch.image[r][s] = sum; });
  }
};

template <bool Factors, class T>
void launch_sweep(Executor exec, const Round<T>& round, Sweep sweep, const Strided<const T, 3>& l,
                  const Strided<const T, 3>& c, const Strided<T, 3>& x) {
  const auto row_tiles = static_cast<int>(ceil_div(x.extent[1], tile_side));
  const Index tasks = round.whole ? 1 : row_tiles * ceil_div(x.extent[2], tile_side);
  if (!round.whole)
    clear_elements(exec, "karyon::cholesky::clear",
                   std::span(round.counters, Progress::size(round.count * row_tiles)));
  with_instruction<T>(device_limits(exec), [&](auto instruction) {
    using Functor = SweepTiles<T, Factors, instruction>;
    for_each_team<tile_side, resident_tiles<T>>(
        exec, Factors ? "karyon::cholesky::factor_tiles" : "karyon::cholesky::solve_tiles",
        {round.count * tasks, tile_side, sizeof(typename Functor::Scratch)},
        Functor{round, sweep, l, c, x, row_tiles, Progress(round.counters)});
  });
}

}  // namespace

template <class T>
void sweep_tiles(Executor exec, const Round<T>& round, Sweep sweep, const Strided<const T, 3>& l,
                 const Strided<const T, 3>& c, const Strided<T, 3>& x) {
  (sweep == Sweep::factor ? launch_sweep<true, T> : launch_sweep<false, T>)(exec, round, sweep, l,
                                                                            c, x);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, sweep_tiles)

}  // namespace karyon::detail::cholesky_kernels
