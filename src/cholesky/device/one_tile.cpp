// Many right-hand sides of a matrix that is one tile: `Side` threads factor it, and each solves for
// one column at a time.
#include "cholesky/device/tile_triangle.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T, int Side>
struct ColumnsFromOneTile {
  using Real = RealOf<T>;
  static constexpr int matrices = tile_side / Side;  ///< of one team

  struct Scratch {
    TileImage<T, Side> image;
    TileTriangle<T, Side> triangle;
    int first_bad;
  };

  /// One thread's matrix.
  struct Own {
    Scratch& scratch;
    int rank;
    Index m;
    int n;
  };

  Problem<T> problem;
  int parts;  ///< of the columns, each of whose teams factors the matrix

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int group = team.league_rank();
    const Index first_column = Index{pop_digit(group, parts)} * Side;
    const int slot = team.team_rank() / Side;
    const Index m = Index{group} * matrices + slot;
    const bool present = m < problem.batch();
    const Own own{team_scratch<Scratch>(team)[slot], team.team_rank() % Side, present ? m : 0,
                  present ? problem.size_of(m) : bad_size};
    if (own.n > 0)
      prefetch_tile(own.rank, columns_of(problem.b, own.m, first_column), count_from(first_column),
                    own.n);
    const int info = prepare(team, own);
    if (present && first_column + own.rank == 0)
      problem.info(m) = own.n == bad_size ? bad_size : info;
    const Index columns = problem.columns();
    KARYON_NO_UNROLL
    for (Index first = first_column; first < columns; first += Index{parts} * Side)
      solve(team, own, first, Factorization<T>::taint(static_cast<Real>(info)));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count_from(Index first) const {
    return static_cast<int>(smaller<Index>(Side, problem.columns() - first));
  }

  /// As rows.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION static MatrixAt<Entry> columns_of(const Strided<Entry, 3>& view,
                                                                Index m, Index first) {
    return matrix_at(as_rows(view, first, Side), m);
  }

  /// Fills the triangle, and returns info.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int prepare(const Team& team, const Own& own) const {
    Scratch& scratch = own.scratch;
    const MatrixAt<const T> a = matrix_at(problem.a, own.m);
    T* const row = scratch.image[own.rank];
    if (own.rank == 0) scratch.first_bad = own.n;
    if (problem.factored) {
      scratch.triangle.fetch(own.rank, a, own.n);
      if (own.rank < own.n) row[own.rank] = a(own.rank, own.rank);
    } else {
      for_each_in_tile(own.rank, a, own.n, own.n, [&](int i, int j, const T& entry) {
        if (j <= i) copy_to_scratch<true>(&scratch.image[i][j], &entry);
      });
      if (own.rank >= own.n) row[own.rank] = from_real<T>(1);
    }
    await_scratch_copies(team);
    if (!problem.factored)
      scratch.triangle.factor(team, own.rank, row, problem.order(),
                              problem.least_shares.floor(own.rank, real_part(row[own.rank])));
    if (own.rank >= own.n) scratch.triangle.pad(own.rank);
    if (own.rank < own.n && !Diagonal<Real>::is_usable(real_part(row[own.rank])))
      scratch_min(&scratch.first_bad, own.rank);
    plain_barrier(team);

    return scratch.first_bad < own.n ? scratch.first_bad + 1 : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(const Team& team, const Own& own, Index first,
                                         Real taint) const {
    Scratch& scratch = own.scratch;
    const int count = count_from(first);
    for_each_in_tile(
        own.rank, columns_of(problem.b, own.m, first), count, own.n,
        [&](int c, int i, const T& entry) { copy_to_scratch<true>(&scratch.image[c][i], &entry); });
    for (int i = larger(own.n, 0); i < round_up(own.n, 8); ++i) scratch.image[own.rank][i] = T{};
    await_scratch_copies(team);

    T x[Side];
    KARYON_UNROLL
    for (int i = 0; i < Side; ++i) x[i] = problem.oriented(scratch.image[own.rank][i]);
    scratch.triangle.whiten(x, own.n);
    if (problem.operation == Operation::solve) scratch.triangle.substitute_backward(x, own.n);
    if (problem.operation == Operation::chi_square) {
      T sum{};
      KARYON_UNROLL
      for (int i = 0; i < Side; ++i) {
        if (i < own.n) sum = add_product(sum, conjugate(x[i]), x[i]);
      }
      if (own.rank < count && own.n != bad_size)
        problem.numbers(own.m, first + own.rank) = real_part(sum) + taint;
    } else {
      KARYON_UNROLL
      for (int i = 0; i < Side; ++i) scratch.image[own.rank][i] = problem.oriented(x[i]);
      plain_barrier(team);
      for_each_in_tile(
          own.rank, columns_of<T>(problem.result, own.m, first), count, own.n,
          [&](int c, int i, T& entry) { entry = add_to_each_part(scratch.image[c][i], taint); });
    }
    plain_barrier(team);
  }
};

template <int Side, class T>
void launch_one_tile(Executor exec, const Problem<T>& problem) {
  using Functor = ColumnsFromOneTile<T, Side>;
  constexpr int column_bytes = Side * sizeof(T);  // in registers
  constexpr int resident = column_bytes > 256    ? 8
                           : column_bytes == 256 ? 16
                           : sizeof(T) == 8      ? 20
                                                 : 24;
  const Index groups = ceil_div(problem.batch(), Functor::matrices);
  const Index teams = 4 * Index{device_limits(exec).resident_teams(tile_side, resident)};
  const auto parts =
      static_cast<int>(smaller(ceil_div(teams, groups), ceil_div(problem.columns(), Side)));
  for_each_team<tile_side, resident>(
      exec, "karyon::cholesky::columns_from_one_tile",
      {groups * parts, tile_side, Functor::matrices * sizeof(typename Functor::Scratch)},
      Functor{problem, parts});
}

}  // namespace

template <class T>
void give_columns_from_one_tile(Executor exec, const Problem<T>& problem) {
  (problem.order() <= tile_side / 2 ? launch_one_tile<tile_side / 2, T>
                                    : launch_one_tile<tile_side, T>)(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, give_columns_from_one_tile)

}  // namespace karyon::detail::cholesky_kernels
