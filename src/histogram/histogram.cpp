// fit_axis and histogram: check the arguments, and choose an algorithm.
#include <stdexcept>
#include <string>

#include "histogram/algorithms.hpp"
#include "histogram/binning.hpp"
#include "support/checks.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

template <class T>
UniformAxis fit_axis(Executor exec, Strided<const T, 1> samples, std::int64_t bins) {
  const Checks check("karyon::fit_axis");
  check.input("samples", samples);
  check.require(bins >= 1 && bins <= UniformAxis::max_bins, "bins is ", bins, "; expected 1 to ",
                UniformAxis::max_bins);

  const Region region("karyon::histogram::fit_axis");
  Range<T> range{};
  if (!on_device(exec)) {
    range = range_on_host(exec, samples);
  } else if constexpr (has_device) {
    range = range_on_device(exec, samples);
  }
  // Adding zero hides which of -0 and +0 the reduction met first.
  const double lo = static_cast<double>(range.lo) + 0.0;
  const double hi = static_cast<double>(range.hi) + 0.0;
  if (lo > hi) return {bins, 0.0, 1.0};
  const double margin = lo == hi ? 0.5 : 0.0;
  try {
    return {bins, lo - margin, hi + margin};
  } catch (const std::invalid_argument& refusal) {
    check.fail(std::string("no axis spans the samples: ") + refusal.what());
  }
}

template <class T>
void histogram(Executor exec, Strided<const T, 1> samples, const UniformAxis& axis,
               Strided<std::uint64_t, 1> counts) {
  const Checks check("karyon::histogram");
  check.input("samples", samples);
  check.output("counts", counts, {axis.bins()});
  check.disjoint("counts", counts, "samples", samples);

  const Region region("karyon::histogram::fill");
  if (NearestEdge(axis).applies()) {
    if (!on_device(exec)) {
      // With more bins than samples, clearing and merging copies would outweigh the counting.
      if (axis.bins() <= larger<Index>(samples.size() / 2, max_scratch_bins)) {
        return count_in_copies(exec, samples, axis, counts);
      }
    } else if constexpr (has_device) {
      if (axis.bins() <= max_scratch_bins) return count_in_scratch(exec, samples, axis, counts);
    }
  }
  count_by_scatter(exec, samples, axis, counts);
}

template UniformAxis fit_axis(Executor, Samples<float>, std::int64_t);
template UniformAxis fit_axis(Executor, Samples<double>, std::int64_t);
template void histogram(Executor, Samples<float>, const UniformAxis&, Counts);
template void histogram(Executor, Samples<double>, const UniformAxis&, Counts);

}  // namespace karyon::detail
