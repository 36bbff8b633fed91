// A lower triangle times a transposed matrix, by tiles.
#include "cholesky/device/tile_product.hpp"
#include "cholesky/device/tile_steps.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T, bool Instruction>
struct MultiplyTiles {
  using Product = TileProduct<T, Instruction>;

  union Scratch {
    typename Product::Scratch stages;
    TileImage<T> image;
  };

  Round<T> round;
  bool squares;  ///< the result is Hermitian, and all three matrices are flipped
  Strided<const T, 3> left;
  Strided<const T, 3> right;
  Strided<T, 3> result;
  int column_tiles;

  /// From the last tile back, so that a square overwrites only what it no longer needs.
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int task = team.league_rank();
    const int own_column = round.whole ? 0 : pop_digit(task, column_tiles) * tile_side;
    const int own_row =
        round.whole ? 0 : pop_digit(task, static_cast<int>(ceil_div(left.extent[1], tile_side)));
    const int m = task;
    const int n = round.size_of(m);
    const int last_row = (ceil_div(n, tile_side) - 1 - own_row) * tile_side;
    const int first_row = round.whole ? 0 : larger(last_row, 0);
    KARYON_NO_UNROLL
    for (int i = last_row; i >= first_row; i -= tile_side) {
      const int last_column = squares ? i : (column_tiles - 1) * tile_side;
      KARYON_NO_UNROLL
      for (int j = round.whole ? last_column : smaller(own_column, last_column); j >= own_column;
           j -= tile_side)
        write_tile(team, m, n, i, j);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_tile(const Team& team, int m, int n, int i, int j) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int height = smaller(tile_side, n - i);
    const int width = smaller(tile_side, (squares ? n : static_cast<int>(right.extent[1])) - j);
    const auto turned = [&](const auto& matrix) { return squares ? matrix.flipped(n) : matrix; };
    // L z is the conjugate of conj(L) conj(z).
    const bool conjugated = !squares && round.problem.conjugated;
    Product product(team);
    product.subtract(scratch.stages, {turned(matrix_at(left, m)).from(i, 0), height},
                     {turned(matrix_at(right, m)).from(j, 0), width}, 0,
                     squares ? j + width : i + height, squares || conjugated);
    const RealOf<T> taint = squares ? round.taint_of(m) : 0;
    product.for_each([&](int r, int s, const T& sum) {
      scratch.image[r][s] = conjugated ? -conjugate(sum) : -sum;
    });
    plain_barrier(team);

    const int rank = team.team_rank();
    const MatrixAt<T> all = turned(matrix_at(result, m)).transposed();
    const MatrixAt<T> below = all.from(i, j);
    const bool on_diagonal = squares && i == j;
    for_each_in_tile(rank, below, height, width, [&](int r, int s, T& written) {
      T entry = on_diagonal && s > r ? conjugate(scratch.image[s][r]) : scratch.image[r][s];
      if (on_diagonal && r == s) entry = from_real<T>(real_part(entry));
      written = add_to_each_part(entry, taint);
    });
    if (squares && !on_diagonal) {
      const MatrixAt<T> above = all.from(j, i);
      for_each_in_tile(rank, above, width, height, [&](int s, int r, T& written) {
        written = add_to_each_part(conjugate(scratch.image[r][s]), taint);
      });
    }
    plain_barrier(team);
  }
};

template <class T>
void launch_multiply(Executor exec, const Round<T>& round, bool squares,
                     const Strided<const T, 3>& left, const Strided<const T, 3>& right,
                     const Strided<T, 3>& result) {
  const auto column_tiles = static_cast<int>(ceil_div(right.extent[1], tile_side));
  const Index tasks = round.whole ? 1 : column_tiles * ceil_div(left.extent[1], tile_side);
  with_instruction<T>(device_limits(exec), [&](auto instruction) {
    using Functor = MultiplyTiles<T, instruction>;
    for_each_team<tile_side, resident_tiles<T>>(
        exec, "karyon::cholesky::multiply_tiles",
        {round.count * tasks, tile_side, sizeof(typename Functor::Scratch)},
        Functor{round, squares, left, right, result, column_tiles});
  });
}

}  // namespace

template <class T>
void square_tiles(Executor exec, const Round<T>& round, const Strided<const T, 3>& x,
                  const Strided<T, 3>& inverse) {
  launch_multiply(exec, round, true, x, x, inverse);
}

template <class T>
void multiply_tiles(Executor exec, const Round<T>& round, const Strided<const T, 3>& l,
                    const Strided<const T, 3>& z, const Strided<T, 3>& y) {
  launch_multiply(exec, round, false, l, z, y);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, square_tiles)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, multiply_tiles)

}  // namespace karyon::detail::cholesky_kernels
