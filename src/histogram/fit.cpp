// fit_axis.
#include <stdexcept>
#include <string>

#include "histogram/edges.hpp"
#include "histogram/operands.hpp"
#include "histogram/range.hpp"
#include "support/agreement.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

UniformAxis fit_axis(Executor exec, const Ranks* ranks, const Column& samples, std::int64_t bins) {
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
  const double lo = range.lo + 0.0;
  const double hi = range.hi + 0.0;
  if (lo > hi) return {bins, 0.0, 1.0};
  const double margin = lo == hi ? 0.5 : 0.0;
  try {
    return {bins, lo - margin, hi + margin};
  } catch (const std::invalid_argument& refusal) {
    check.fail(std::string("no axis spans the samples: ") + refusal.what());
  }
}

}  // namespace karyon::detail
