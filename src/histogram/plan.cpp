#include <karyon/histogram/plan.hpp>

#include <utility>

#include "histogram/operands.hpp"
#include "histogram/schedule.hpp"
#include "histogram/totals.hpp"
#include "support/first_launch.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

namespace {

/// The plan's memory begins with the sum that density needs, then the tables, then the workspace.
constexpr Index sum_bytes = 16;

template <class Value>
Checks checks_of(const char* counting, const char* weighing) {
  return Checks(weighted<Value> ? weighing : counting);
}

template <class Value>
void check_apart(const Checks& check, const char* name, const Footprint& other,
                 const Totals<Value>& totals) {
  for (int plane = 0; plane < planes_of<Value>; ++plane) {
    const Strided<Value, 1> bins{totals.bins[plane], {totals.bin_count}, {1}};
    const Strided<Value, 1> flow{totals.flow[plane], {totals.cells - totals.bin_count}, {1}};
    for (const auto& part : {bins, flow}) check.disjoint(name, other, "the histogram", part);
  }
}

}  // namespace

template <class Value>
HistogramPlan<Value>::HistogramPlan(Executor exec, std::vector<Axis> axes,
                                    const HistogramOptions& options)
    : axes_(std::move(axes)), method_(options.method) {
  const Checks check = checks_of<Value>("karyon::Histogram", "karyon::WeightedHistogram");
  check_method(check, method_);
  check.require(options.samples_per_fill >= 0, "samples_per_fill is ", options.samples_per_fill,
                "; expected 0 or more");
  grid_ = make_grid(check, axes_);
  table_bytes_ = table_bytes(exec, grid_);
  const Index size = smaller(options.samples_per_fill, Points::max_size);
  const Column floats(Strided<const float, 1>{nullptr, {size}, {1}});
  const Index input_bytes = size * floats.element_bytes() * (grid_.rank + planes_of<Value> - 1);
  workspace_bytes_ =
      Schedule<Value>(exec, method_, grid_, floats, 2 * input_bytes).workspace_bytes();
}

template <class Value>
Index HistogramPlan<Value>::memory_bytes() const {
  return sum_bytes + table_bytes_ + workspace_bytes_;
}

template <class Value>
void HistogramPlan<Value>::attach(Executor exec, std::byte* memory, std::span<Value* const> bins,
                                  std::span<Value* const> flow) {
  FirstLaunch::make_all(exec);
  memory_ = memory;
  move_tables(exec, grid_, memory + sum_bytes);
  totals_ = totals_in(Strided<Value, 1>{bins[0], {grid_.bins}, {1}});
  totals_.cells = grid_.cells();
  std::copy(bins.begin(), bins.end(), totals_.bins);
  std::copy(flow.begin(), flow.end(), totals_.flow);
  reset(exec, 0, {});
}

template <class Value>
void HistogramPlan<Value>::check_usable() const {
  checks_of<Value>("karyon::Histogram", "karyon::WeightedHistogram")
      .require(!axes_.empty(), "this histogram was moved from; expected one that holds its bins");
}

template <class Value>
const Grid& HistogramPlan<Value>::grid() const {
  check_usable();
  return grid_;
}

template <class Value>
const Axis& HistogramPlan<Value>::axis(int d) const {
  checks_of<Value>("karyon::Histogram::axis", "karyon::WeightedHistogram::axis")
      .require(d >= 0 && d < grid().rank, "d is ", d, "; expected 0 to ", grid_.rank - 1);
  return axes_[d];
}

template <class Value>
void HistogramPlan<Value>::fill(Executor exec, std::span<const Column> columns) {
  const Checks check =
      checks_of<Value>("karyon::Histogram::fill", "karyon::WeightedHistogram::fill");
  check_columns(check, columns, grid().rank);
  for (int d = 0; d < std::ssize(columns); ++d) {
    check_apart(check, column_name(d, grid_.rank), footprint_of(columns[d]), totals_);
  }
  const Region region("karyon::histogram::fill");
  Schedule<Value>(exec, method_, grid_, columns[0], workspace_bytes_)
      .run(grid_, columns, totals_, false, memory_ + sum_bytes + table_bytes_);
}

template <class Value>
void HistogramPlan<Value>::merge(Executor exec, const HistogramPlan& other) {
  const Checks check =
      checks_of<Value>("karyon::Histogram::merge", "karyon::WeightedHistogram::merge");
  for (int d = 0; d < grid().rank; ++d) {
    const Axis& ours = axis(d);
    const Axis& theirs = other.axis(d);
    check.require(ours == theirs, "axis ", d, " of other has ", theirs.bins(), " bins from ",
                  theirs.edge(0), " to ", theirs.edge(theirs.bins()),
                  "; expected the same edges as this histogram's ", ours.bins(), " bins from ",
                  ours.edge(0), " to ", ours.edge(ours.bins()));
  }
  const Region region("karyon::histogram::merge");
  add_totals(exec, totals_, other.totals_);
}

template <class Value>
void HistogramPlan<Value>::check_filler(const std::byte* owner) const {
  check_usable();
  checks_of<Value>("karyon::Histogram::collect", "karyon::WeightedHistogram::collect")
      .require(owner == memory_,
               "filler belongs to another histogram; expected one from this "
               "histogram's filler()");
}

template <class Value>
void HistogramPlan<Value>::collect(Executor exec, std::span<Value> copies) {
  const Region region("karyon::histogram::collect");
  drain(exec, totals_, copies, filler_pitch<Value>(grid_));
}

template <class Value>
void HistogramPlan<Value>::reset(Executor exec, std::size_t fillers,
                                 const std::function<std::span<Value>(std::size_t)>& copies_of) {
  check_usable();
  const Region region("karyon::histogram::reset");
  for (std::size_t k = 0; k < fillers; ++k)
    drain(exec, totals_, copies_of(k), filler_pitch<Value>(grid_));
  clear(exec, totals_, 1);
}

template <class Value>
template <int Rank>
void HistogramPlan<Value>::density(Executor exec, const Strided<double, Rank>& result) const {
  const Checks check =
      checks_of<Value>("karyon::Histogram::density", "karyon::WeightedHistogram::density");
  check_bins(check, "result", result, grid());
  check_apart(check, "result", Footprint(result), totals_);
  const Region region("karyon::histogram::density");
  find_density(exec, grid_, totals_.bins[0], reinterpret_cast<double*>(memory_), totals_in(result));
}

template class HistogramPlan<std::uint64_t>;
template class HistogramPlan<double>;
template void HistogramPlan<std::uint64_t>::density(Executor, const Strided<double, 1>&) const;
template void HistogramPlan<std::uint64_t>::density(Executor, const Strided<double, 2>&) const;
template void HistogramPlan<std::uint64_t>::density(Executor, const Strided<double, 3>&) const;
template void HistogramPlan<double>::density(Executor, const Strided<double, 1>&) const;
template void HistogramPlan<double>::density(Executor, const Strided<double, 2>&) const;
template void HistogramPlan<double>::density(Executor, const Strided<double, 3>&) const;

}  // namespace karyon::detail
