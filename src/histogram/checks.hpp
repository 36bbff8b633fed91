#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include "core/checks.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

void check_method(const Checks& check, HistogramMethod method);

/// The name under which messages know column d of a histogram with `rank` axes.
const char* column_name(int d, int rank);

/// As (rows, samples).
Footprint footprint_of(const Column& column);

/// Checks that the columns are addressable and equally long.
void check_columns(const Checks& check, std::span<const Column> columns, int rank);

/// Checks that there are no more bins than a Cell can number. The tables stay on the host.
Grid checked_grid(const Checks& check, std::span<const Axis* const> axes);

/// Checks that a BinArray has the grid's extents, and that its elements are apart.
void check_bins(const Checks& check, const char* name, const Footprint& bins, const Grid& grid);

/// All checks of a one-shot call.
Grid check_call(const Checks& check, const HistogramCall& call);

void check_fit(const Checks& check, const Column& samples, Index bins);

}  // namespace karyon::detail::histogram_kernels
