// fit_axis.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "histogram/edges.hpp"
#include "histogram/operands.hpp"
#include "histogram/range.hpp"
#include "support/agreement.hpp"
#include "support/has_device.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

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

UniformAxis fit_axis(Executor exec, const Ranks* ranks, const Column& samples, std::int64_t bins) {
  const KeepSubnormals subnormals;
  const Checks check(ranks == nullptr ? "karyon::fit_axis" : "karyon::mpi::fit_axis");
  Range range{};
  const auto find_range = [&] {
    check_columns(check, {&samples, 1}, 1);
    check_bin_count(check, bins, UniformAxis::max_bins);
    const Region region("karyon::histogram::fit_axis");
    if (!on_device(exec)) {
      range = range_on_host(exec, samples);
    } else if constexpr (has_device) {
      range = range_on_device(exec, samples);
    }
  };
  if (ranks == nullptr) {
    find_range();
  } else {
    agree(check, *ranks, {{"bins", static_cast<double>(bins)}}, find_range);
    double extremes[] = {-range.lo, range.hi};
    ranks->maximum(extremes);
    range = {-extremes[0], extremes[1]};
  }
  // Adding zero hides which of -0 and +0 the reduction met first.
  range = {range.lo + 0.0, range.hi + 0.0};
  if (range.lo > range.hi) return {bins, 0.0, 1.0};
  check.require(is_finite(range.hi - range.lo), "no axis spans the samples, which run from ",
                range.lo, " to ", range.hi, "; expected a width that a double can hold");
  if (range.lo == range.hi) range = {range.lo - 0.5, range.hi + 0.5};
  range = with_room_for(static_cast<int>(bins), range);
  return {bins, range.lo, range.hi};
}

}  // namespace karyon::detail
