// The one-shot histograms and the accumulating ones: check, plan, run.
#include "histogram/checks.hpp"
#include "histogram/fit.hpp"
#include "histogram/plan.hpp"
#include "histogram/totals.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

namespace {

constexpr const char* this_histogram = "this histogram";

template <class Kind>
Totals<Kind> totals_of(const typename HistogramSteps<Kind>::Plan& plan) {
  const Grid& grid = plan.setup->host_grid;
  Totals<Kind> totals = totals_in<Kind>({nullptr, {1, 1, grid.bins}, {0, 0, 1}}, 1);
  totals.cells = grid.cells();
  std::ranges::copy(plan.bins, totals.bins);
  std::ranges::copy(plan.flow, totals.flow);
  return totals;
}

template <class Kind>
void check_apart(const Checks& check, const char* name, const Footprint& other,
                 const Totals<Kind>& totals) {
  for (int plane = 0; plane < Kind::planes; ++plane) {
    const Strided<TotalOf<Kind>, 1> bins{totals.bins[plane], {totals.bin_count}, {1}};
    const Strided<TotalOf<Kind>, 1> flow{
        totals.flow[plane], {totals.cells - totals.bin_count}, {1}};
    for (const auto& part : {bins, flow}) check.disjoint(name, other, "the histogram", part);
  }
}

}  // namespace

UniformAxis fit_axis_once(Executor exec, const Column& samples, Index bins) {
  const Checks check("karyon::fit_axis");
  check_fit(check, samples, bins);
  return axis_spanning(check, find_range(exec, samples), bins);
}

void histogram_once(Executor exec, const HistogramCall& call) {
  const Grid grid = check_call(Checks("karyon::histogram"), call);
  run_once(exec, grid, std::span(call.samples).first(call.rank),
           totals_in<Counting>(call.counts, call.rank), call.method);
}

void histogram_rows_once(Executor exec, const Column& samples, const Axis& axis,
                         const Strided<std::uint64_t, 2>& counts, HistogramMethod method) {
  const Checks check("karyon::histogram_rows");
  check_method(check, method);
  check.input("samples", footprint_of(samples));
  check.output("counts", counts, {samples.rows, axis.bins()});
  check.disjoint("counts", counts, "samples", footprint_of(samples));

  auto totals =
      totals_in<Counting>({counts.data, {1, 1, axis.bins()}, {0, 0, counts.stride[1]}}, 1);
  totals.row_stride = counts.stride[0];
  run_once(exec, checked_grid(check, std::array{&axis}), {&samples, 1}, totals, method);
}

template <class Kind>
auto HistogramSteps<Kind>::set_up(Executor exec, std::vector<Axis> axes,
                                  const HistogramOptions& options) -> SizedSetup<Setup> {
  const Checks check(Kind::name);
  check_method(check, options.method);
  check.require(options.samples_per_fill >= 0, "samples_per_fill is ", options.samples_per_fill,
                "; expected 0 or more");
  std::vector<const Axis*> each(axes.size());
  std::ranges::transform(axes, each.begin(), [](const Axis& axis) { return &axis; });
  const Grid grid = checked_grid(check, each);

  const Index size = smaller(options.samples_per_fill, Points::max_size);
  const Column floats(Strided<const float, 1>{nullptr, {size}, {1}});
  const Index input_bytes = size * floats.element_bytes() * (grid.rank + Kind::weighted);
  const Choice choice = choose_kernel<Kind>(
      {grid, floats, grid.cells(), options.method, 2 * input_bytes}, machine_of(exec));
  Setup setup(exec, grid, options.method, choice.workspace_bytes);
  setup.axes = std::move(axes);
  setup.sum = setup.reserve<double>(1);
  return sized(std::move(setup));
}

template <class Kind>
void HistogramSteps<Kind>::initialise(Executor exec, const Plan& plan) {
  plan.setup->copy_tables(exec, plan.memory);
  reset(exec, plan, 0, {});
}

template <class Kind>
const Axis& HistogramSteps<Kind>::axis(const Plan& plan, int d) {
  const Checks check(Kind::name, "axis");
  const std::vector<Axis>& axes = setup_of(check, plan, this_histogram).axes;
  check.require(d >= 0 && d < std::ssize(axes), "d is ", d, "; expected 0 to ", axes.size() - 1);
  return axes[d];
}

template <class Kind>
Grid HistogramSteps<Kind>::grid(const Plan& plan) {
  return setup_of(Checks(Kind::name, "filler"), plan, this_histogram).grid(plan.memory);
}

template <class Kind>
void HistogramSteps<Kind>::fill(Executor exec, const Plan& plan, std::span<const Column> columns) {
  const Checks check(Kind::name, "fill");
  const Setup& setup = setup_of(check, plan, this_histogram);
  const Grid grid = setup.grid(plan.memory);
  const Totals<Kind> totals = totals_of<Kind>(plan);
  check_columns(check, columns, grid.rank);
  for (int d = 0; d < std::ssize(columns); ++d)
    check_apart(check, column_name(d, grid.rank), footprint_of(columns[d]), totals);
  const Region region("karyon::histogram::fill");
  const Choice choice = choose_kernel<Kind>(
      {grid, columns[0], totals.cells, setup.method, setup.workspace.count}, machine_of(exec));
  run(exec, choice, grid, columns, totals, false, setup.workspace.in(plan.memory));
}

template <class Kind>
void HistogramSteps<Kind>::merge(Executor exec, const Plan& plan, const Plan& other) {
  const Checks check(Kind::name, "merge");
  const Setup& setup = setup_of(check, plan, this_histogram);
  for (int d = 0; d < setup.host_grid.rank; ++d) {
    const Axis& ours = setup.axes[d];
    const Axis& theirs = setup_of(check, other, "other").axes[d];
    check.require(ours == theirs, "axis ", d, " of other has ", theirs.bins(), " bins from ",
                  theirs.edge(0), " to ", theirs.edge(theirs.bins()),
                  "; expected the same edges as this histogram's ", ours.bins(), " bins from ",
                  ours.edge(0), " to ", ours.edge(ours.bins()));
  }
  const Region region("karyon::histogram::merge");
  add_totals(exec, totals_of<Kind>(plan), totals_of<Kind>(other));
}

template <class Kind>
void HistogramSteps<Kind>::collect(Executor exec, const Plan& plan, bool own_filler,
                                   std::span<Total> copies) {
  const Checks check(Kind::name, "collect");
  const Setup& setup = setup_of(check, plan, this_histogram);
  check.require(own_filler,
                "filler belongs to another histogram; expected one from this histogram's filler()");
  const Region region("karyon::histogram::collect");
  drain(exec, totals_of<Kind>(plan), copies, filler_pitch<Kind>(setup.host_grid));
}

template <class Kind>
void HistogramSteps<Kind>::reset(Executor exec, const Plan& plan, std::size_t fillers,
                                 const std::function<std::span<Total>(std::size_t)>& copies_of) {
  setup_of(Checks(Kind::name, "reset"), plan, this_histogram);
  const Region region("karyon::histogram::reset");
  clear(exec, totals_of<Kind>(plan), 1);
  for (std::size_t k = 0; k < fillers; ++k) clear_filler<Kind>(exec, copies_of(k));
}

template <class Kind>
void HistogramSteps<Kind>::density(Executor exec, const Plan& plan,
                                   const BinArray<double>& result) {
  const Checks check(Kind::name, "density");
  const Setup& setup = setup_of(check, plan, this_histogram);
  const Grid grid = setup.grid(plan.memory);
  check_bins(check, "result", result, grid);
  check_apart(check, "result", result, totals_of<Kind>(plan));
  const Region region("karyon::histogram::density");
  find_density<Kind>(exec, grid, plan.bins[0], setup.sum.in(plan.memory),
                     totals_in<Densities>(result, grid.rank));
}

KARYON_INSTANTIATE_STRUCT(KARYON_HISTOGRAM_KINDS, HistogramSteps)

}  // namespace karyon::detail
