#include <karyon/histogram/uniform_axis.hpp>

#include <cmath>

#include "histogram/edges.hpp"
#include "support/checks.hpp"

namespace karyon {

UniformAxis::UniformAxis(std::int64_t bins, double lo, double hi)
    : bins_(static_cast<int>(bins)),
      lo_(lo),
      hi_(hi),
      step_((hi - lo) / static_cast<double>(bins)) {
  const detail::Checks check("karyon::UniformAxis");
  detail::check_bin_count(check, bins, max_bins);
  check.require(std::isfinite(lo) && std::isfinite(hi) && lo < hi, "lo is ", lo, " and hi is ", hi,
                "; expected finite numbers with lo < hi");
  check.require(std::isfinite(hi - lo), "hi - lo overflows for lo = ", lo, " and hi = ", hi,
                "; expected a width that a double can hold");
  if (detail::edges_stay_near(lo, hi, step_)) return;
  for (int k = 0; k < bins_; ++k) {
    check.require(edge(k) < edge(k + 1), "with ", bins, " bins on [", lo, ", ", hi, "], edge ", k,
                  " is ", edge(k), " and the next is ", edge(k + 1),
                  "; expected edges that increase: use fewer bins or a wider range");
  }
}

std::vector<double> UniformAxis::edges() const { return detail::all_edges(*this); }

}  // namespace karyon
