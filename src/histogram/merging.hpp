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
inline Merge start_merging(Executor exec, const Problem& problem, bool shared) {
  if (!shared) return problem.overwrites ? Merge::store : Merge::add;
  if (problem.overwrites) clear_counts(exec, problem.totals, problem.points.rows);
  return Merge::atomic_add;
}

/// Only counts are ever stored.
template <class Kind = Counting>
KOKKOS_FORCEINLINE_FUNCTION void merge(Merge how, const typename Kind::Tally& tally,
                                       const Totals& totals, Index row, Cell cell) {
  if constexpr (is_counting<Kind>) {
    if (how == Merge::store) {
      totals.count(row, cell) = tally.count;
      return;
    }
  }
  if (tally.empty()) return;
  if (how == Merge::atomic_add) return Kind::template add<true>(totals, row, cell, tally);
  Kind::template add<false>(totals, row, cell, tally);
}

}  // namespace karyon::detail::histogram_kernels
