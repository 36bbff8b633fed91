// fit_axis.
#include <stdexcept>
#include <string>

#include "histogram/edges.hpp"
#include "histogram/operands.hpp"
#include "histogram/range.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

UniformAxis fit_axis(Executor exec, const Column& samples, std::int64_t bins) {
  const Checks check("karyon::fit_axis");
  check_columns(check, {&samples, 1}, 1);
  check_bin_count(check, bins, UniformAxis::max_bins);

  const Region region("karyon::histogram::fit_axis");
  Range range{};
  if (!on_device(exec)) {
    range = range_on_host(exec, samples);
  } else if constexpr (has_device) {
    range = range_on_device(exec, samples);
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
