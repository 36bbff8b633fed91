// The numbers that the blocked method gives: info, log-determinants and chi-squares.
#include "backend/teams.hpp"
#include "cholesky/device/tile_steps.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
struct InspectDiagonals {
  using Real = RealOf<T>;

  struct Scratch {
    Real sums[tile_side];
    int first_bad;
  };

  Round<T> round;
  Matrices<const T> l;
  Strided<T, 3> spoiled;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    const Problem<T>& problem = round.problem;
    const int rank = team.team_rank();
    const int m = team.league_rank();
    const int n = round.size_of(m);
    if (rank == 0) scratch.first_bad = problem.order();
    team.team_barrier();
    const int own = ceil_div(n - rank, tile_side);
    const auto diagonal = [&](int k) {
      return real_part(l(m, rank + k * tile_side, rank + k * tile_side));
    };
    if (const auto bad = static_cast<int>(first_bad_root<Real>(own, diagonal)); bad > 0)
      scratch_min(&scratch.first_bad, rank + (bad - 1) * tile_side);
    const bool takes_logs = problem.operation == Operation::log_determinant && n != bad_size;
    scratch.sums[rank] = takes_logs ? log_of_squared_product<Real>(own, diagonal) : 0;
    team.team_barrier();
    for (int half = tile_side / 2; takes_logs && half > 0; half /= 2) {
      if (rank < half) scratch.sums[rank] += scratch.sums[rank + half];
      team.team_barrier();
    }

    const int info = scratch.first_bad < n ? scratch.first_bad + 1 : 0;
    const Real taint = Factorization<T>::taint(static_cast<Real>(info));
    if (rank == 0) problem.info(round.first + m) = n == bad_size ? bad_size : info;
    if (rank == 0 && takes_logs) problem.numbers(round.first + m, 0) = scratch.sums[0] + taint;
    if (info == 0 || spoiled.data == nullptr) return;
    for (int i = 0; i < n; ++i) {
      for (int j = rank; j < n; j += tile_side) spoiled(m, i, j) = in_each_part<T>(taint);
    }
  }
};

template <class T>
struct SumSquaresOfRows {
  Round<T> round;
  Strided<const T, 3> y;
  Index first_column;

  KOKKOS_FUNCTION void operator()(Index m) const {
    const Index row = pop_digit(m, y.extent[1]);
    const int n = round.size_of(m);
    T sum{};
    KARYON_UNROLL_BY(8)
    for (int i = 0; i < n; ++i) sum = add_product(sum, conjugate(y(m, row, i)), y(m, row, i));
    if (n != bad_size) round.problem.numbers(round.first + m, first_column + row) = real_part(sum);
  }
};

}  // namespace

template <class T>
void inspect_diagonals(Executor exec, const Round<T>& round, const Matrices<const T>& l,
                       const Strided<T, 3>& spoiled) {
  using Functor = InspectDiagonals<T>;
  for_each_team<tile_side, 32>(exec, "karyon::cholesky::inspect_diagonals",
                               {round.count, tile_side, sizeof(typename Functor::Scratch)},
                               Functor{round, l, spoiled});
}

template <class T>
void sum_squares_of_rows(Executor exec, const Round<T>& round, const Strided<const T, 3>& y,
                         Index first_column) {
  for_each_device_index(exec, "karyon::cholesky::sum_squares", round.count * y.extent[1],
                        SumSquaresOfRows<T>{round, y, first_column});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, inspect_diagonals)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, sum_squares_of_rows)

}  // namespace karyon::detail::cholesky_kernels
