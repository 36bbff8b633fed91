// From a call's arguments to what the kernels take: checks, the grid, and the totals' layout.
#pragma once

#include <karyon/histogram/axes.hpp>
#include <karyon/histogram/options.hpp>

#include <span>

#include "histogram/problem.hpp"
#include "support/checks.hpp"
#include "support/execution.hpp"

namespace karyon::detail::histogram_kernels {

void check_method(const Checks& check, HistogramMethod method);

/// The name under which messages know column d of a histogram with `rank` axes.
const char* column_name(int d, int rank);

/// Checks that the columns are addressable and equally long.
void check_columns(const Checks& check, std::span<const Column> columns, int rank);

/// Checks that there are no more bins than a Cell can number. The tables stay on the host.
Grid make_grid(const Checks& check, std::span<const Axis> axes);

/// The memory that `exec` needs for a copy of the grid's tables; a multiple of 16.
Index table_bytes(Executor exec, const Grid& grid);
/// Makes that copy, and points the grid to it.
void move_tables(Executor exec, Grid& grid, std::byte* memory);

/// The layout of `bins` with no flow cells, for one plane and one row.
template <class Value, int Rank>
Totals<Value> totals_in(const Strided<Value, Rank>& bins) {
  Totals<Value> totals{{bins.data}, {}, 0, 1, 1, true, {1, 1, 1}, {}};
  for (int d = Rank - 1; d >= 0; --d) {
    totals.extent[Grid::max_rank - Rank + d] = static_cast<Cell>(bins.extent[d]);
    totals.stride[Grid::max_rank - Rank + d] = bins.stride[d];
    totals.evenly_spaced &= bins.stride[d] == totals.bin_count * bins.stride[Rank - 1];
    totals.bin_count *= static_cast<Cell>(bins.extent[d]);
  }
  totals.cells = totals.bin_count;
  return totals;
}

/// Checks that `result` has the grid's extents, and that its elements are apart.
template <class T, int Rank>
void check_bins(const Checks& check, const char* name, const Strided<T, Rank>& result,
                const Grid& grid) {
  [&]<int... D>(std::integer_sequence<int, D...>) {
    check.output(name, result, {grid.axis[D].bins...});
  }
  (std::make_integer_sequence<int, Rank>{});
}

Footprint footprint_of(const Column& column);

}  // namespace karyon::detail::histogram_kernels
