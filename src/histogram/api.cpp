// The one-shot histograms: check, plan, run.
#include "histogram/checks.hpp"
#include "histogram/fit.hpp"
#include "histogram/plan.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

UniformAxis fit_axis_once(Executor exec, const Column& samples, Index bins) {
  const Checks check("karyon::fit_axis");
  check_fit(check, samples, bins);
  return axis_spanning(check, find_range(exec, samples), bins);
}

void histogram_once(Executor exec, const HistogramCall& call) {
  Samples samples = check_call(Checks("karyon::histogram"), call);
  run_once(exec, samples, totals_in(call.counts, call.rank), call.method);
}

void histogram_rows_once(Executor exec, const Column& samples, const Axis& axis,
                         const Strided<std::uint64_t, 2>& counts, HistogramMethod method) {
  const Checks check("karyon::histogram_rows");
  check_method(check, method);
  check.input("samples", footprint_of(samples));
  check.output("counts", counts, {samples.extent[2], axis.bins()});
  check.disjoint("counts", counts, "samples", footprint_of(samples));

  Totals totals = totals_in({counts.data, {1, 1, axis.bins()}, {0, 0, counts.stride[1]}}, 1);
  totals.row_stride = counts.stride[0];
  Samples rows{{{samples}}, checked_grid(check, std::array{&axis}), 0, true};
  run_rows_once(exec, rows, totals, method);
}

}  // namespace karyon::detail
