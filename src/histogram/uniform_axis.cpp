#include <karyon/histogram/uniform_axis.hpp>

#include "core/checks.hpp"
#include "histogram/edges.hpp"

namespace karyon {

UniformAxis::UniformAxis(std::int64_t bins, double lo, double hi)
    : bins_(static_cast<int>(bins)), lo_(lo), hi_(hi) {
  using detail::is_finite;
  const detail::KeepSubnormals subnormals;
  const detail::Checks check("karyon::UniformAxis");
  detail::check_bin_count(check, bins, max_bins);
  check.require(is_finite(lo) && is_finite(hi) && lo < hi, "lo is ", lo, " and hi is ", hi,
                "; expected finite numbers with lo < hi");
  check.require(is_finite(hi - lo), "hi - lo overflows for lo = ", lo, " and hi = ", hi,
                "; expected a width that a double can hold");
  step_ = (hi - lo) / bins_;
  if (const std::optional<int> k = detail::first_empty_bin(bins_, lo, hi)) {
    check.require(false, "with ", bins, " bins on [", lo, ", ", hi, "], edge ", *k, " is ",
                  edge(*k), " and the next is ", edge(*k + 1),
                  "; expected edges that increase: use fewer bins or a wider range");
  }
}

std::vector<double> UniformAxis::edges() const { return detail::all_edges(*this); }

}  // namespace karyon
