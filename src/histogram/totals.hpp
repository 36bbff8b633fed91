// Kernels that visit the cells of an accumulating histogram.
#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include <span>

#include "backend/execution.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// Kernels add to the totals. The user also sees what follows from those: the bins without their
/// flow cells, the sums of all misses, and exact sums once they are rounded.
struct Shown {
  Grid grid;
  Cell variations;
  Totals totals;
  void* bins[Totals::max_planes];  ///< null where Views of the cells show the bins and the misses

  [[nodiscard]] Index bin_count() const {
    Index count = 1;
    for (int d = 0; d < grid.rank; ++d) count *= grid.axis[d].bins;
    return count;
  }

  /// The cell of the totals that sums the samples whose first miss is `miss`, which is sides * axis
  /// + side.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell sum_of_misses(Cell miss, Cell variation) const {
    const Cell place = miss % Grid::sides * grid.rank + miss / Grid::sides;
    return totals.kept + place * variations + variation;
  }
};

void clear_shown(Executor exec, const Shown& shown);
void clear_words(Executor exec, std::span<std::uint64_t> words);
void number_in_order(Executor exec, std::span<Cell> numbers);

template <class Kind>
void add_totals(Executor exec, const Totals& to, const Totals& from);

/// Adds a filler's copies, which lie `pitch` words apart, and clears them.
template <class Kind>
void drain(Executor exec, const Totals& to, std::span<std::uint64_t> copies, Index pitch);

template <class Kind>
void publish_all(Executor exec, const Shown& shown);
/// After a fill of these points, where all was up to date before it.
template <class Kind>
void publish_touched(Executor exec, const Shown& shown, const Points& points);

/// `sum` is memory for one double.
template <class Total>
void find_density(Executor exec, const Shown& shown, double* sum, const BinArray<double>& result);
void find_moments(Executor exec, const Shown& shown, const BinArray<double>& means,
                  const BinArray<double>& variances);

}  // namespace karyon::detail::histogram_kernels
