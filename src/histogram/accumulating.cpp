// The life of an accumulating histogram, but for its fills and snapshots.
#include "histogram/accumulating.hpp"

#include "histogram/checks.hpp"

namespace karyon::detail {

namespace histogram_kernels {

namespace {

/// The totals go on past the strays, for the sums of all misses.
Index words_in_plane(const Grid& grid, Cell variations) {
  return (Index{grid.size()} + Index{Grid::sides} * grid.rank) * variations;
}

void check_options(const Checks& check, HistogramType type, const HistogramOptions& options) {
  check_method(check, options.method);
  check.require(options.samples_per_fill >= 0, "samples_per_fill is ", options.samples_per_fill,
                "; expected 0 or more");
  const bool exact = options.summation == Summation::exact;
  check.require(exact || options.summation == Summation::rounded, "summation is ",
                static_cast<int>(options.summation), "; expected rounded or exact");
  check.require(!exact || type != HistogramType::profile,
                "summation is exact; expected rounded, as only sums of weights can be exact");
  const bool many = type == HistogramType::multi_weight;
  check.require(many == (options.weights_per_sample != 0), "weights_per_sample is ",
                options.weights_per_sample,
                many ? "; expected 1 or more in the options"
                     : "; expected 0, or else a MultiWeightHistogram");
}

/// The most that a fill of `size` floats would take, with weights of either type.
template <class Kind>
Index workspace_for(const Grid& grid, Cell variations, Index size, HistogramMethod method,
                    const Machine& machine) {
  Samples samples{{{Column(Strided<const float, 1>{nullptr, {size}, {1}})}}, grid, variations};
  const FillShape fill{samples, samples.nowhere(), method,
                       2 * size * Index{sizeof(float)} * (grid.rank + Kind::numbers)};
  if (Kind::numbers == 0)
    return larger(choose_kernel<Kind>(fill, machine).workspace_bytes,
                  size < byte_counts_workspace ? 0 : byte_counts_workspace);
  samples.column[Operands::weights] = samples.column[0];
  const Index for_floats = choose_kernel<Kind>(fill, machine).workspace_bytes;
  samples.column[Operands::weights] = Column(Strided<const double, 1>{nullptr, {size}, {1}});
  return larger(for_floats, choose_kernel<Kind>(fill, machine).workspace_bytes);
}

}  // namespace

Checks checks_of(HistogramType type, const char* member) {
  constexpr const char* names[] = {"karyon::Histogram", "karyon::WeightedHistogram",
                                   "karyon::MultiWeightHistogram", "karyon::Profile"};
  return Checks(names[static_cast<int>(type)], member);
}

OpenHistogram::OpenHistogram(const HistogramSteps& steps, const char* member, const char* name)
    : check(checks_of(steps.type, member)),
      type(steps.type),
      setup(setup_of(check, steps.plan, name)),
      memory(steps.plan.memory),
      shown{setup.grid(memory), setup.variations(), {}, {}} {
  const Grid& grid = shown.grid;
  const auto& plan = steps.plan;
  shown.totals = {{plan.cells[0], plan.cells[1]}, {plan.rest[0], plan.rest[1]},
                  setup.hidden.in(memory),        words_in_plane(grid, shown.variations),
                  grid.cells * shown.variations,  grid.size() * shown.variations};
  std::ranges::copy(plan.bins, shown.bins);
}

void OpenHistogram::check_apart(const char* name, const Footprint& argument) const {
  const Totals& totals = shown.totals;
  const auto check_part = [&](const void* words, Index count) {
    if (words == nullptr) return;
    check.disjoint(name, argument, "the histogram",
                   Strided<const double, 1>{static_cast<const double*>(words), {count}, {1}});
  };
  for (int plane = 0; plane < Totals::max_planes; ++plane) {
    check_part(totals.cells[plane], totals.cell_count);
    check_part(totals.rest[plane], totals.hidden_pitch - totals.cell_count);
    check_part(shown.bins[plane], shown.bin_count() * shown.variations);
  }
}

void OpenHistogram::publish(Executor exec) const {
  with_kind([&]<class Kind>(Kind) { publish_all<Kind>(exec, shown); });
}

}  // namespace histogram_kernels

using namespace histogram_kernels;

auto HistogramSteps::set_up(Executor exec, HistogramType type, std::vector<Axis> axes,
                            const HistogramOptions& options) -> SizedSetup<Setup> {
  const Checks check = checks_of(type, nullptr);
  check_options(check, type, options);
  const int weights = options.weights_per_sample;
  const Grid grid = checked_grid(check, axes, weights);
  const bool exact = options.summation == Summation::exact && type != HistogramType::plain;

  const Index size = smaller(options.samples_per_fill, Points::max_size);
  const Index binned = weights == 0 ? 0 : std::clamp<Index>(size, 1 << 12, 1 << 23);
  const Index at_once = weights == 0 ? size : smaller(binned * weights, larger(size, binned));
  Index workspace_bytes = 0;
  int hidden_planes = 0;
  with_kind(type, exact, [&]<class Kind>(Kind) {
    workspace_bytes = workspace_for<Kind>(grid, weights, at_once, options.method, machine_of(exec));
    hidden_planes = Kind::hidden_planes;
  });

  Setup setup(exec, grid, options.method, workspace_bytes, true, true);
  setup.axes = std::move(axes);
  setup.weights_per_sample = weights;
  setup.exact = exact;
  setup.hidden =
      setup.reserve<std::uint64_t>(hidden_planes * words_in_plane(grid, setup.variations()));
  setup.sum = setup.reserve<double>(1);
  setup.binned = setup.reserve<Cell>(binned);
  setup.numbers = setup.reserve<Cell>(weights);
  return sized(std::move(setup));
}

void HistogramSteps::initialise(Executor exec) const {
  plan.setup->copy_tables(exec, plan.memory);
  number_in_order(exec, plan.setup->numbers.span_in(plan.memory));
  reset(exec, 0, {});
}

const Axis& HistogramSteps::axis(int d) const {
  const Checks check = checks_of(type, "axis");
  const std::vector<Axis>& axes = setup_of(check, plan, "this histogram").axes;
  check.require(d >= 0 && d < std::ssize(axes), "d is ", d, "; expected 0 to ", axes.size() - 1);
  return axes[d];
}

Grid HistogramSteps::grid(const char* member) const {
  return OpenHistogram(*this, member).shown.grid;
}

Totals HistogramSteps::totals() const { return OpenHistogram(*this, nullptr).shown.totals; }

bool HistogramSteps::is_exact() const { return plan.setup->exact; }

void HistogramSteps::publish(Executor exec) const {
  const Region region("karyon::histogram::publish");
  OpenHistogram(*this, nullptr).publish(exec);
}

void HistogramSteps::merge(Executor exec, const Plan& other) const {
  const OpenHistogram ours(*this, "merge");
  const OpenHistogram theirs({type, other}, "merge", "other");
  check_same_axes(ours.check, ours.setup.axes, "other", theirs.setup.axes);
  ours.check.require(ours.setup.weights_per_sample == theirs.setup.weights_per_sample, "other has ",
                     theirs.setup.weights_per_sample, " weights for each sample; expected ",
                     ours.setup.weights_per_sample);
  ours.check.require(theirs.setup.exact || !ours.setup.exact,
                     "other has rounded its sums; expected one with Summation::exact, as this is");
  const Region region("karyon::histogram::merge");
  ours.with_kind(
      [&]<class Kind>(Kind) { add_totals<Kind>(exec, ours.shown.totals, theirs.shown.totals); });
  ours.publish(exec);
}

void HistogramSteps::collect(Executor exec, bool own_filler, const FillerCopies& filler) const {
  const OpenHistogram histogram(*this, "collect");
  histogram.check.require(
      own_filler,
      "filler belongs to another histogram; expected one from this histogram's filler()");
  const Region region("karyon::histogram::collect");
  if (const Index threads = filler.buffers.extent[0]; threads > 0) {
    for_each_worker(exec, "karyon::histogram::flush", threads, 1, [&](WorkerRange) {
      for (int thread = 0; thread < threads; ++thread) filler.flush(thread);
    });
  }
  const std::span copies(filler.words, filler.count * filler.pitch);
  histogram.with_kind([&]<class Kind>(Kind) {
    if constexpr (!is_averaging<Kind>)
      drain<Kind>(exec, histogram.shown.totals, copies, filler.pitch);
  });
  histogram.publish(exec);
}

void HistogramSteps::reset(Executor exec, std::size_t fillers,
                           const FillerMemory& memory_of) const {
  const OpenHistogram histogram(*this, "reset");
  const Region region("karyon::histogram::reset");
  clear_shown(exec, histogram.shown);
  clear_words(exec, histogram.setup.hidden.span_in(plan.memory));
  for (std::size_t k = 0; k < fillers; ++k) clear_words(exec, memory_of(k));
}

void HistogramSteps::density(Executor exec, const BinArray<double>& result) const {
  const OpenHistogram histogram(*this, "density");
  check_bins(histogram.check, "result", result, histogram.shown.grid);
  histogram.check_apart("result", result);
  const Region region("karyon::histogram::density");
  (type == HistogramType::plain
       ? find_density<std::uint64_t>
       : find_density<double>)(exec, histogram.shown, histogram.setup.sum.in(plan.memory), result);
}

void HistogramSteps::moments(Executor exec, const BinArray<double>& means,
                             const BinArray<double>& variances) const {
  const OpenHistogram histogram(*this, "moments");
  for (const auto& [name, result] : {std::pair("means", means), {"variances", variances}}) {
    check_bins(histogram.check, name, result, histogram.shown.grid);
    histogram.check_apart(name, result);
  }
  histogram.check.disjoint("means", means, "variances", variances);
  const Region region("karyon::histogram::moments");
  find_moments(exec, histogram.shown, means, variances);
}

}  // namespace karyon::detail
