// The fills of an accumulating histogram: from Views, and from a user's function.
#include "core/workspace.hpp"
#include "histogram/accumulating.hpp"
#include "histogram/checks.hpp"
#include "histogram/passes.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

namespace {

void add_to_totals(Executor exec, const OpenHistogram& histogram, Samples& samples) {
  histogram.with_kind([&]<class Kind>(Kind) {
    add_samples<Kind>(exec, samples, histogram.shown.totals, histogram.setup, histogram.memory);
  });
}

/// A fill of so few samples brings only their own cells up to date.
bool touches_few(Executor exec, const OpenHistogram& histogram, Index samples) {
  return samples < histogram.shown.grid.cells / (on_device(exec) ? 256 : 16);
}

void publish_cells_of(Executor exec, const OpenHistogram& histogram, const Samples& samples) {
  for_each_pass(samples, pass_extents(samples, Points::max_size), [&](const Points& points, Index) {
    histogram.with_kind(
        [&]<class Kind>(Kind) { publish_touched<Kind>(exec, histogram.shown, points); });
  });
}

template <class T>
Column line_column(const T* data, Index size) {
  return Column(Strided<const T, 1>{data, {size}, {1}});
}

/// The samples of a pass once for each of their weights, which lie `weight_stride` apart.
Samples with_variations(const OpenHistogram& histogram, const Points& pass, Index weight_stride) {
  const Setup& setup = histogram.setup;
  const Column& given = pass.column[Operands::weights];
  const auto column = [&](Column of_type, const Extents& strides) {
    of_type.rank = Column::max_rank;
    std::ranges::copy(
        Extents{given.extent[1], given.extent[2], given.extent[3], setup.variations()},
        of_type.extent);
    std::ranges::copy(strides, of_type.stride);
    return of_type;
  };
  Operands operands;
  operands.column[0] = column(line_column(setup.binned.in(histogram.memory), 0),
                              {given.extent[2] * given.extent[3], given.extent[3], 1, 0});
  operands.column[1] = column(line_column(setup.numbers.in(histogram.memory), 0), {0, 0, 0, 1});
  operands.column[Operands::weights] =
      column(given, {given.stride[1], given.stride[2], given.stride[3], weight_stride});
  return {in_memory_order(operands, Operands::weights), pass.grid, setup.variations()};
}

/// Bins a pass of samples once, and then adds all their weights.
void fill_many_weights(Executor exec, const OpenHistogram& histogram, Operands operands, bool few) {
  Column& weights = operands.column[Operands::weights];
  const Index weight_stride = weights.stride[Column::last];
  std::shift_right(std::begin(weights.stride), std::end(weights.stride), 1);
  std::ranges::copy(operands.column[0].extent, weights.extent);
  Samples samples{in_memory_order(operands), histogram.shown.grid};
  const Setup& setup = histogram.setup;
  const Totals& totals = histogram.shown.totals;
  const Variations variations{setup.variations(), weight_stride};
  const bool own_kernel =
      !few && !setup.exact &&
      prefers_sum_variations({samples, totals.kept, setup.method, 0}, variations, machine_of(exec));
  if (own_kernel && on_device(exec))
    return add_variations(exec, samples, variations, totals, setup, histogram.memory);
  Cell* const cells = setup.binned.in(histogram.memory);
  for_each_pass(samples, pass_extents(samples, setup.binned.count), [&](const Points& pass, Index) {
    bin_samples(exec, pass, cells);
    if (own_kernel) return sum_variations_on_host(exec, pass, cells, totals, variations);
    Samples varied = with_variations(histogram, pass, weight_stride);
    add_to_totals(exec, histogram, varied);
    if (few) publish_cells_of(exec, histogram, varied);
  });
}

}  // namespace

void HistogramSteps::fill(Executor exec, const Operands& operands) const {
  const OpenHistogram histogram(*this, "fill");
  const int rank = histogram.shown.grid.rank;
  check_columns(histogram.check, operands, rank, histogram.setup.weights_per_sample);
  for (int role = 0; role < Operands::roles; ++role) {
    if (operands.column[role].is_given())
      histogram.check_apart(column_name(role, rank), footprint_of(operands.column[role]));
  }
  const Region region("karyon::histogram::fill");
  const bool few = touches_few(exec, histogram, operands.column[0].size());
  if (type == HistogramType::multi_weight) {
    fill_many_weights(exec, histogram, operands, few);
  } else {
    Samples samples{in_memory_order(operands), histogram.shown.grid};
    add_to_totals(exec, histogram, samples);
    if (few) publish_cells_of(exec, histogram, samples);
  }
  if (!few) histogram.publish(exec);
}

void HistogramSteps::check_loop(Index count, LoopOptions options) const {
  constexpr Index most_indices = Index{1} << 56;
  constexpr int most_samples = 1 << 16;
  const Checks check = OpenHistogram(*this, "fill_with").check;
  check.require(count >= 0 && count <= most_indices, "count is ", count, "; expected 0 to 2^56");
  check.require(options.samples_per_index >= 1 && options.samples_per_index <= most_samples,
                "samples_per_index is ", options.samples_per_index, "; expected 1 to ",
                most_samples);
}

void HistogramSteps::fill_from_buffers(
    Executor exec, Index count, const std::function<void(Index, Index, LoopBuffer&)>& loop) const {
  constexpr Index budget = Index{256} << 20;
  const OpenHistogram histogram(*this, "fill_with");
  const Region region("karyon::histogram::fill_with");
  const Shown& shown = histogram.shown;
  // The function may be costly, so even a short loop takes every thread.
  const int parts = worker_count(exec, count);
  histogram.with_kind([&]<class Kind>(Kind) {
    const Index bytes = parts * copy_bytes<Kind>(shown.totals.kept);
    const bool copied = bytes <= budget && bytes / 64 <= count;
    const Workspace<std::byte> copies(exec, "karyon::histogram::workspace", copied ? bytes : 0);
    count_from_buffers<Kind>(exec, shown.grid, shown.totals, count, loop, parts, copies.data());
  });
}

void HistogramSteps::fill_from_slots(Executor exec, Index count, LoopOptions options,
                                     const std::function<void(const SampleSlots&)>& launch) const {
  constexpr Index most_bytes = Index{144} << 20;
  const OpenHistogram histogram(*this, "fill_with");
  const Region region("karyon::histogram::fill_with");
  const int numbers = type == HistogramType::plain ? 0 : type == HistogramType::profile ? 2 : 1;
  const int slots = options.samples_per_index;
  const Index slot_bytes = numbers * Index{sizeof(double)} + Index{sizeof(Cell)};
  const Index round = smaller(count, most_bytes / slot_bytes / slots);
  const Index places = round_up(round * slots, batch_packet);
  const Workspace<std::byte> memory(exec, "karyon::histogram::workspace", places * slot_bytes);
  auto* const weights = reinterpret_cast<double*>(memory.data());
  auto* const cells = reinterpret_cast<Cell*>(weights + numbers * places);
  double* const values = numbers > 1 ? weights + places : nullptr;
  for (Index first = 0; first < count; first += round) {
    const Index indices = smaller(round, count - first);
    launch({first, indices, slots, cells, weights, values});
    Samples samples{{{line_column(cells, indices * slots)}}, histogram.shown.grid, 1};
    if (numbers > 0) samples.column[Operands::weights] = line_column(weights, indices * slots);
    if (numbers > 1) samples.column[Operands::values] = line_column(values, indices * slots);
    add_to_totals(exec, histogram, samples);
  }
}

}  // namespace karyon::detail
