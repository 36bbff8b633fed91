#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include "core/plan.hpp"
#include "histogram/dispatch.hpp"
#include "histogram/range.hpp"

namespace karyon::detail::histogram_kernels {

/// What any fill needs besides its samples and totals.
struct FillSetup : PlanSetup {
  Grid given_grid;
  HistogramMethod method;
  MemoryPart<std::byte> workspace;
  MemoryPart<Coverage> coverage;
  MemoryPart<Cell> byte_bins;
  MemoryPart<double> edges[Grid::max_rank];  ///< a GPU's copy of each axis' tables
  MemoryPart<std::uint32_t> guide[Grid::max_rank];

  /// On a GPU, an axis of `resident_from` bins or more keeps its tables there by itself.
  FillSetup(Executor exec, const Grid& checked, HistogramMethod named, Index workspace_bytes,
            bool surveys, bool tabulates, int resident_from = VariableAxis::max_bins + 1);

  void copy_tables(Executor exec, std::byte* memory) const;
  /// The grid as the kernels take it.
  [[nodiscard]] Grid grid(std::byte* memory) const;
};

/// The totals of a one-shot call, which have no flow cells.
Totals totals_in(const Strided<std::uint64_t, HistogramCall::max_rank>& counts, int rank);

/// Adds samples to the totals, with the best kernel that the setup has the workspace for.
template <class Kind>
void add_samples(Executor exec, Samples& samples, const Totals& totals, const FillSetup& setup,
                 std::byte* memory);

/// Adds rounded sums of many weights with a GPU's kernel for them.
void add_variations(Executor exec, Samples& samples, Variations variations, const Totals& totals,
                    const FillSetup& setup, std::byte* memory);

/// Plans and runs a call that is checked. The tables of its grid are on the host, and it points the
/// grid to the kernels' own, which last only as long as it runs.
void run_once(Executor exec, Samples& samples, const Totals& totals, HistogramMethod method);

/// The same for histogram_rows.
void run_rows_once(Executor exec, Samples& rows, const Totals& totals, HistogramMethod method);

/// Waits for `exec`.
Range find_range(Executor exec, const Column& samples);

}  // namespace karyon::detail::histogram_kernels
