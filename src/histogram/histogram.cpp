// The one-shot histograms.
#include "histogram/operands.hpp"
#include "histogram/schedule.hpp"
#include "support/workspace.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

namespace {

void count_once(Executor exec, Grid grid, std::span<const Column> samples,
                const Totals<std::uint64_t>& totals, HistogramMethod method) {
  const Region region("karyon::histogram::fill");
  Index input_bytes = 0;
  for (const Column& column : samples)
    input_bytes += column.rows * column.size * column.element_bytes();
  const Schedule<std::uint64_t> schedule(exec, method, grid, samples[0], 2 * input_bytes);
  const Index tables = table_bytes(exec, grid);
  const Workspace<std::byte> memory(exec, "karyon::histogram::workspace",
                                    tables + schedule.workspace_bytes());
  move_tables(exec, grid, memory.data());
  schedule.run(grid, samples, totals, true, memory.data() + tables);
}

}  // namespace

template <int Rank>
void histogram(Executor exec, std::span<const Column> samples, std::span<const Axis> axes,
               const Strided<std::uint64_t, Rank>& counts, HistogramMethod method) {
  const Checks check("karyon::histogram");
  check_method(check, method);
  check_columns(check, samples, Rank);
  const Grid grid = make_grid(check, axes);
  check_bins(check, "counts", counts, grid);
  for (int d = 0; d < Rank; ++d) {
    check.disjoint("counts", counts, column_name(d, Rank), footprint_of(samples[d]));
  }
  count_once(exec, grid, samples, totals_in(counts), method);
}

void histogram_rows(Executor exec, const Column& samples, const Axis& axis,
                    const Strided<std::uint64_t, 2>& counts, HistogramMethod method) {
  const Checks check("karyon::histogram_rows");
  check_method(check, method);
  with_type(samples, [&](const auto& view) { check.input("samples", view); });
  check.output("counts", counts, {samples.rows, axis.bins()});
  check.disjoint("counts", counts, "samples", footprint_of(samples));

  auto totals =
      totals_in(Strided<std::uint64_t, 1>{counts.data, {axis.bins()}, {counts.stride[1]}});
  totals.row_stride = counts.stride[0];
  count_once(exec, make_grid(check, {&axis, 1}), {&samples, 1}, totals, method);
}

template void histogram(Executor, std::span<const Column>, std::span<const Axis>,
                        const Strided<std::uint64_t, 1>&, HistogramMethod);
template void histogram(Executor, std::span<const Column>, std::span<const Axis>,
                        const Strided<std::uint64_t, 2>&, HistogramMethod);
template void histogram(Executor, std::span<const Column>, std::span<const Axis>,
                        const Strided<std::uint64_t, 3>&, HistogramMethod);

}  // namespace karyon::detail
