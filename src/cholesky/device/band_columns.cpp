// Substitutions for a few right-hand sides, which would leave most of each tile empty. Each column
// is a task of its own, and reads the factor where it lies.
#include "cholesky/device/bands.hpp"
#include "cholesky/device/tile_steps.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
struct SubstituteInBands {
  using Place = BandPlace<T>;

  Round<T> round;
  Matrices<const T> l;
  Bands bands;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    bands.for_each_task(
        team, team_scratch<T>(team), [&](Index task) { return round.size_of(task % round.count); },
        [&](Index task, int /*slot*/, const Place& at) {
          const Index m = pop_digit(task, round.count);
          substitute(team, at, m, task);
          if (at.size != bad_size) write(at, m, task);
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION void substitute(const Team& team, const Place& at, Index m,
                                              Index column) const {
    const Problem<T>& problem = round.problem;
    const MatrixAt<const T> factor = matrix_at(l, m);
    RealOf<T> reciprocal = 0;
    const auto pass = [&](const Place& place, const auto& walk_of, const auto& start,
                          bool conjugates) {
      place.template pass<T>(
          team, walk_of, start,
          [&](T& rest, const T& entry, int j) {
            rest = add_product(rest, conjugates ? -conjugate(entry) : -entry, place.found(j));
          },
          [&](const T& rest, const T& /*diagonal*/, int i) { place.found(i) = rest * reciprocal; });
    };
    pass(
        at, [&](int i) { return along_row(factor, i); },
        [&](int i) {
          reciprocal = 1 / real_part(factor(i, i));
          return problem.oriented(problem.b(round.first + m, i, column));
        },
        false);
    if (problem.operation != Operation::solve) return;

    // From the last row back, L^H is a lower triangle too.
    const int last = larger(at.size - 1, 0);
    Place back = at;
    back.findings = &at.found(last);
    back.stride = -at.stride;
    pass(
        back, [&](int i) { return up_column(factor, last, last - i); },
        [&](int i) {
          reciprocal = 1 / real_part(factor(last - i, last - i));
          return back.found(i);
        },
        true);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Place& at, Index m, Index column) const {
    const Problem<T>& problem = round.problem;
    const RealOf<T> taint = round.taint_of(m);
    if (problem.operation != Operation::chi_square) {
      for (int i = at.own; i < at.size; i += at.height)
        problem.result(round.first + m, i, column) =
            add_to_each_part(problem.oriented(at.found(i)), taint);
    } else if (at.own == 0) {
      T sum{};
      for (int i = 0; i < at.size; ++i) sum = add_product(sum, conjugate(at.found(i)), at.found(i));
      problem.numbers(round.first + m, column) = real_part(sum) + taint;
    }
  }
};

}  // namespace

template <class T>
void substitute_in_bands(Executor exec, const Round<T>& round, const Matrices<const T>& l) {
  const Bands bands(device_limits(exec), round.problem.order(),
                    round.count * round.problem.columns(), interleaved(l), 512);
  for_each_team<Bands::largest_team, 2>(
      exec, "karyon::cholesky::substitute_in_bands",
      {bands.teams(), bands.team_size(), bands.team_rows() * sizeof(T)},
      SubstituteInBands<T>{round, l, bands});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, substitute_in_bands)

}  // namespace karyon::detail::cholesky_kernels
