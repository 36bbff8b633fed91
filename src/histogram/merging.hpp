// How the tallies of a team or a host thread reach the totals.
#pragma once

#include <Kokkos_Atomic.hpp>

#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

enum class Merge {
  store,      ///< the tally is the cell's whole result
  add,        ///< no other thread writes the cell
  atomic_add  ///< others may
};

/// Into how many parts to split each of `tasks` runs of `size` samples: enough for `teams` teams,
/// but none shorter than `least_part`, which repays the merging of its tallies.
inline int parts_for(Index teams, Index tasks, Index size, Index least_part) {
  return static_cast<int>(larger<Index>(smaller(teams / tasks, size / least_part), 1));
}

/// `shared` says that a cell may get other than exactly one tally. Clears the totals if need be.
template <class Kind>
Merge start_merging(Executor exec, const Problem<Kind>& problem, bool shared) {
  if (!shared) return problem.overwrites ? Merge::store : Merge::add;
  if (problem.overwrites) clear(exec, problem.totals, problem.points.rows);
  return Merge::atomic_add;
}

template <class Kind>
KOKKOS_FORCEINLINE_FUNCTION void merge(Merge how, const Tally<Kind>& tally,
                                       const Totals<Kind>& totals, Index row, Cell cell) {
  if (how != Merge::store && tally.empty()) return;
  for (int plane = 0; plane < tally.planes; ++plane) {
    TotalOf<Kind>& total = totals(plane, row, cell);
    const TotalOf<Kind> addend = tally.value[plane];
    if (how == Merge::atomic_add) {
      Kokkos::atomic_add(&total, addend);
    } else {
      total = how == Merge::store ? addend : total + addend;
    }
  }
}

}  // namespace karyon::detail::histogram_kernels
