#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include "core/checks.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

void check_method(const Checks& check, HistogramMethod method);

/// The name under which messages know a column of a histogram with `rank` axes.
const char* column_name(int role, int rank);

/// As the caller's own View.
Footprint footprint_of(const Column& column);

/// Checks that the columns are addressable and of one shape, but for the last extent of the weights
/// where each sample has several.
void check_columns(const Checks& check, const Operands& operands, int rank,
                   int weights_per_sample = 0);

/// Checks that there are no more cells than a Cell can number. The tables stay on the host.
Grid checked_grid(const Checks& check, std::span<const Axis* const> axes, int margin = 0,
                  int weights_per_sample = 0);
/// The same, with flow cells.
Grid checked_grid(const Checks& check, const std::vector<Axis>& axes, int weights_per_sample);

/// Checks that the last axes of an array have the grid's bins, and that its elements are apart.
void check_bins(const Checks& check, const char* name, const Footprint& bins, const Grid& grid);

/// `other` is the name of what has `theirs`.
void check_same_axes(const Checks& check, const std::vector<Axis>& ours, const char* other,
                     const std::vector<Axis>& theirs);

/// All checks of a one-shot call.
Samples check_call(const Checks& check, const HistogramCall& call);

void check_fit(const Checks& check, const Column& samples, Index bins);

}  // namespace karyon::detail::histogram_kernels
