#include "histogram/fit.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "histogram/edges.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// The range itself if its edges increase. If not, one around it whose edges are neighbouring
/// doubles: all of them are multiples of the spacing at its larger end, and so exact.
Range with_room_for(int bins, Range range) {
  const double magnitude = std::max({std::abs(range.lo), std::abs(range.hi), DBL_MIN});
  Range wider = range;
  for (double step = std::ldexp(DBL_EPSILON, std::ilogb(magnitude));
       wider.lo > range.lo || wider.hi < range.hi || first_empty_bin(bins, wider.lo, wider.hi);
       step *= 2) {
    const double lowest = std::floor(range.lo / step);
    const double spare = bins - (std::ceil(range.hi / step) - lowest);
    const double reach = std::floor(std::min(DBL_MAX / step, 0x1p53));
    const double first = std::clamp(lowest - std::floor(spare / 2), -reach, reach - bins);
    wider = {first * step, (first + bins) * step};
  }
  return wider;
}

}  // namespace

UniformAxis axis_spanning(const Checks& check, Range range, Index bins) {
  const KeepSubnormals subnormals;
  // Adding zero hides which of -0 and +0 the reduction met first.
  range = {range.lo + 0.0, range.hi + 0.0};
  if (range.lo > range.hi) return {bins, 0.0, 1.0};
  check.require(is_finite(range.hi - range.lo), "no axis spans the samples, which run from ",
                range.lo, " to ", range.hi, "; expected a width that a double can hold");
  if (range.lo == range.hi) range = {range.lo - 0.5, range.hi + 0.5};
  range = with_room_for(static_cast<int>(bins), range);
  return {bins, range.lo, range.hi};
}

}  // namespace karyon::detail::histogram_kernels
