// The one-shot histograms.
#include <optional>

#include "histogram/operands.hpp"
#include "histogram/schedule.hpp"
#include "support/agreement.hpp"
#include "support/copy.hpp"
#include "support/fingerprint.hpp"
#include "support/parcel.hpp"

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

template <int Rank>
Grid checked_grid(const Checks& check, std::span<const Column> samples, std::span<const Axis> axes,
                  const Strided<std::uint64_t, Rank>& counts, HistogramMethod method) {
  check_method(check, method);
  check_columns(check, samples, Rank);
  const Grid grid = make_grid(check, axes);
  check_bins(check, "counts", counts, grid);
  for (int d = 0; d < Rank; ++d) {
    check.disjoint("counts", counts, column_name(d, Rank), footprint_of(samples[d]));
  }
  return grid;
}

double fingerprint_of(std::span<const Axis> axes) {
  Fingerprint fingerprint;
  for (const Axis& axis : axes) {
    const Binning& binning = binning_of(axis);
    for (const double number : {1.0 * binning.bins, binning.origin, binning.lo, binning.hi})
      fingerprint.add(number);
    for (int k = 0; binning.edges != nullptr && k < binning.bins; ++k)
      fingerprint.add(binning.edges[k]);
  }
  return fingerprint.value();
}

/// Each rank counts into a parcel, so that `counts` stays as it is until all have succeeded.
template <int Rank>
void count_across(Executor exec, const Ranks& ranks, std::span<const Column> samples,
                  std::span<const Axis> axes, const Strided<std::uint64_t, Rank>& counts,
                  HistogramMethod method) {
  const Checks check("karyon::mpi::histogram");
  std::optional<Parcel> parcel;
  const auto totals = [&] { return contiguous_like(parcel->for_kernels<std::uint64_t>(), counts); };
  agree(check, ranks,
        {{"the number of bins", static_cast<double>(counts.size())},
         {"the edges", fingerprint_of(axes), false}},
        [&] {
          const Grid grid = checked_grid(check, samples, axes, counts, method);
          parcel.emplace(exec, ranks, "karyon::histogram::counts_of_ranks",
                         counts.size() * Index{sizeof(std::uint64_t)});
          count_once(exec, grid, samples, totals_in(totals()), method);
          parcel->hand_to_ranks();
        });
  const Region region("karyon::histogram::sum_over_ranks");
  ranks.sum(parcel->for_ranks<std::uint64_t>());
  parcel->hand_to_kernels();
  copy_elements(exec, "karyon::histogram::copy_counts", totals(), counts);
}

}  // namespace

template <int Rank>
void histogram(Executor exec, const Ranks* ranks, std::span<const Column> samples,
               std::span<const Axis> axes, const Strided<std::uint64_t, Rank>& counts,
               HistogramMethod method) {
  if (ranks != nullptr) return count_across(exec, *ranks, samples, axes, counts, method);
  const Grid grid = checked_grid(Checks("karyon::histogram"), samples, axes, counts, method);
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

template void histogram(Executor, const Ranks*, std::span<const Column>, std::span<const Axis>,
                        const Strided<std::uint64_t, 1>&, HistogramMethod);
template void histogram(Executor, const Ranks*, std::span<const Column>, std::span<const Axis>,
                        const Strided<std::uint64_t, 2>&, HistogramMethod);
template void histogram(Executor, const Ranks*, std::span<const Column>, std::span<const Axis>,
                        const Strided<std::uint64_t, 3>&, HistogramMethod);

}  // namespace karyon::detail
