#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include "core/plan.hpp"
#include "histogram/dispatch.hpp"
#include "histogram/range.hpp"

namespace karyon::detail::histogram_kernels {

struct Setup : PlanSetup {
  Grid host_grid;
  HistogramMethod method;
  MemoryPart<std::byte> workspace;
  MemoryPart<double> edges[Grid::max_rank];  ///< a GPU's copy of each axis' tables
  MemoryPart<std::uint32_t> guide[Grid::max_rank];
  // Only an accumulating histogram has these.
  std::vector<Axis> axes;
  MemoryPart<double> sum;  ///< for the density

  Setup(Executor exec, const Grid& checked, HistogramMethod named, Index workspace_bytes);

  void copy_tables(Executor exec, std::byte* memory) const;
  /// The grid as the kernels take it.
  [[nodiscard]] Grid grid(std::byte* memory) const;
};

/// The layout of `bins` with no flow cells, for one plane and one row.
template <class Kind>
Totals<Kind> totals_in(const BinArray<TotalOf<Kind>>& bins, int rank) {
  constexpr int last = Grid::max_rank - 1;
  Totals<Kind> totals{{bins.data}, {}, 0, 1, 1, true, {1, 1, 1}, {}};
  for (int d = last; d > last - rank; --d) {
    totals.extent[d] = static_cast<Cell>(bins.extent[d]);
    totals.stride[d] = bins.stride[d];
    totals.evenly_spaced &= bins.stride[d] == totals.bin_count * bins.stride[last];
    totals.bin_count *= totals.extent[d];
  }
  totals.cells = totals.bin_count;
  return totals;
}

/// Takes one column for each axis, then the weights if there are any.
template <class Kind>
void run(Executor exec, Choice choice, const Grid& grid, std::span<const Column> columns,
         const Totals<Kind>& totals, bool overwrites, std::byte* workspace);

/// Plans and runs a call that is checked.
void run_once(Executor exec, const Grid& grid, std::span<const Column> samples,
              const Totals<Counting>& totals, HistogramMethod method);

/// Waits for `exec`.
Range find_range(Executor exec, const Column& samples);

}  // namespace karyon::detail::histogram_kernels
