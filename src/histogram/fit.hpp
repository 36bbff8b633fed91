#pragma once

#include <karyon/histogram/uniform_axis.hpp>

#include "core/checks.hpp"
#include "histogram/range.hpp"

namespace karyon::detail::histogram_kernels {

/// What fit_axis gives for samples of that range, and a number of bins that is checked.
UniformAxis axis_spanning(const Checks& check, Range range, Index bins);

}  // namespace karyon::detail::histogram_kernels
