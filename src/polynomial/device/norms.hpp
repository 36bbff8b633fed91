// The norms of operands that no team holds whole.
#pragma once

#include "backend/teams.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Scheme>
struct MeasureRows {
  static constexpr int team_size = 512;
  using Part = Packet<double, 1>;

  Scheme scheme;
  Strided<const typename Scheme::Word, 3> rows;
  Index rows_per_norm;
  int slices;
  double* norms;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index run = team.league_rank() / slices;
    const Index size = rows.extent[2] / slices;
    const Index first = team.league_rank() % slices * size;
    double largest = 0;
    for (Index i = 0; i < rows_per_norm; ++i) {
      Part part{};
      for (Index term = 0; term < rows.extent[1]; ++term) {
        KARYON_UNROLL_BY(8)
        for (Index k = team.team_rank(); k < size; k += team_size) {
          const double x = scheme.value(rows(run * rows_per_norm + i, term, first + k));
          part.value[0] += x * x;
        }
      }
      largest = larger(largest, team_sum<team_size>(team, part, team_scratch<Part>(team)).value[0]);
    }
    if (team.team_rank() == 0) norms[team.league_rank()] = largest;
  }
};

/// For each run of `rows_per_norm` rows, the largest square of the norm of all terms of a row.
/// Rows may be cut into a power of two of `slices`, which each get a team and a norm.
template <class Scheme>
void measure_rows(Executor exec, const Scheme& scheme, Strided<const typename Scheme::Word, 3> rows,
                  Index rows_per_norm, double* norms, int slices = 1) {
  using Functor = MeasureRows<Scheme>;
  for_each_team<Functor::team_size, 2>(exec, "karyon::polynomial::measure_rows",
                                       {rows.extent[0] / rows_per_norm * slices, Functor::team_size,
                                        Functor::team_size * sizeof(double)},
                                       Functor{scheme, rows, rows_per_norm, slices, norms});
}

}  // namespace karyon::detail::polynomial_kernels
