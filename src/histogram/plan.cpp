#include "histogram/plan.hpp"

#include "backend/has_device.hpp"
#include "core/workspace.hpp"
#include "histogram/passes.hpp"
#include "histogram/resident_tables.hpp"
#include "histogram/totals.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

struct Memory {
  std::byte* workspace;
  Coverage* coverage;
};

bool has_two_levels(Kernel kernel) {
  return kernel == Kernel::host_two_level || kernel == Kernel::device_two_level;
}

bool only_adds(Kernel kernel) {
  return has_two_levels(kernel) || kernel == Kernel::atomics || kernel == Kernel::device_tables ||
         kernel == Kernel::byte_counts || kernel == Kernel::host_across_rows ||
         kernel == Kernel::host_copies;
}

template <class Kind>
void run_two_levels(Executor exec, Choice choice, const Problem& problem, Memory memory) {
  const bool on_gpu = choice.kernel == Kernel::device_two_level;
  const GroupShape shape = group_shape<Kind>(problem.points, on_gpu);
  if constexpr (has_device) {
    if (choice.surveys) survey(exec, problem, {shape.group_cells(), 1, 0, 0}, memory.coverage);
  }
  for (Cell first = 0; first < problem.totals.kept; first += shape.max_cells()) {
    const Groups groups(shape, memory.workspace, problem.points.places, first, problem.totals.kept);
    if (!on_gpu) {
      count_groups_on_host<Kind>(exec, problem, groups);
    } else if constexpr (has_device) {
      sort_tiles_on_device(exec, problem, groups);
      if (is_averaging<Kind>) {
        average_groups_on_device(exec, problem, groups);
      } else {
        count_groups_on_device(exec, problem, groups, memory.coverage, is_exact<Kind>);
      }
    }
  }
}

template <class Kind>
void run_tables(Executor exec, Choice choice, const Problem& problem, Memory memory) {
  const int bytes = weight_bytes(problem.points);
  const Cell kept = problem.totals.kept;
  const std::span copies(reinterpret_cast<std::uint64_t*>(memory.workspace),
                         choice.workspace_bytes / sizeof(double));
  Coverage* const coverage = choice.surveys ? memory.coverage : nullptr;
  if (choice.surveys) {
    // A window costs about as much as the spilling of an eighth of the samples, where they do not
    // crowd a few lines of the totals.
    const int spill_share = is_counting<Kind> || !copies.empty() ? 16 : 200;
    const int sorting_windows = Windows(kept, device_register_cells<Weighing>).count;
    survey(exec, problem,
           {TableTeams(device_limits(exec), bytes).slots, 40, spill_share,
            std::is_same_v<Kind, Weighing> ? sorting_windows : 0},
           coverage);
  }
  if (bytes == 0) return count_in_tables(exec, problem, coverage);
  if (!copies.empty()) clear_words(exec, copies);
  (bytes == 4
       ? weigh_in_tables<float>
       : weigh_in_tables<double>)(exec, problem, coverage,
                                  {is_exact<Kind>, copies.empty()
                                                       ? nullptr
                                                       : reinterpret_cast<double*>(copies.data())});
  if (!copies.empty()) drain<Weighing>(exec, problem.totals, copies, Index{2} * kept);
  if (!is_exact<Kind>) sum_by_sorting<Weighing>(exec, problem, coverage);
}

void count_bytes(Executor exec, const Problem& problem, Memory memory);

template <class Kind>
void run_kernel(Executor exec, Choice choice, const Problem& problem, Memory memory) {
  const Kernel kernel = choice.kernel;
  if (has_two_levels(kernel)) return run_two_levels<Kind>(exec, choice, problem, memory);
  if (kernel == Kernel::atomics) return count_by_scatter<Kind>(exec, problem);
  if (kernel == Kernel::host_scratch) return count_in_host_scratch<Kind>(exec, problem);
  if (kernel == Kernel::host_across_rows) return count_across_rows(exec, problem, memory.workspace);
  if (kernel == Kernel::host_short_rows) return count_short_rows(exec, problem);
  if (kernel == Kernel::byte_counts) return count_bytes(exec, problem, memory);
  if (kernel == Kernel::host_copies) {
    return count_in_copies<Kind>(exec, problem, choice.parts,
                                 choice.workspace_bytes > 0 ? memory.workspace : nullptr);
  }
  if constexpr (has_device) {
    if (kernel == Kernel::device_column) return count_column(exec, problem);
    if (kernel == Kernel::device_adjacent_rows) return count_adjacent_rows(exec, problem);
    if (kernel == Kernel::device_rows) return count_rows(exec, problem);
    if (kernel == Kernel::device_tables) return run_tables<Kind>(exec, choice, problem, memory);
    if constexpr (!is_counting<Kind> && !is_exact<Kind>)
      sum_by_sorting<Kind>(exec, problem, nullptr);
  }
}

template <class Kind>
void run(Executor exec, Choice choice, const Samples& samples, const Totals& totals,
         bool overwrites, Memory memory) {
  Extents pass = pass_extents(samples, choice.pass_size);
  if (samples.by_rows && has_two_levels(choice.kernel)) pass[2] = 1;
  if (overwrites && only_adds(choice.kernel)) {
    clear_counts(exec, totals, samples.row_count());
    overwrites = false;
  }
  for_each_pass(samples, pass, [&](const Points& points, Index first_row) {
    Problem problem{points, totals, std::exchange(overwrites, false)};
    if (first_row > 0) problem.totals.cells[0] = &totals.count(first_row, 0);
    run_kernel<Kind>(exec, choice, problem, memory);
  });
}

[[gnu::noinline]] void count_bytes(Executor exec, const Problem& problem, Memory memory) {
  auto* const counts = reinterpret_cast<std::uint64_t*>(memory.workspace);
  Samples bytes = problem.points;
  bytes.column[0].type = Column::Type::u8;
  bytes.grid = {1, 0, byte_values, {binning_of(IntegerAxis(0, byte_values))}};
  Totals by_value = totals_in({counts, {1, 1, byte_values}, {0, 0, 1}}, 1);
  by_value.row_stride = byte_values;
  run<Counting>(
      exec,
      choose_kernel<Counting>({bytes, byte_values, HistogramMethod::scratch, 0}, machine_of(exec)),
      bytes, by_value, true, {});
  add_byte_counts(exec, problem, counts);
}

void tabulate_bytes(Executor exec, Kernel kernel, Samples& samples, Cell* table) {
  if (!tabulates_bytes(samples, kernel, machine_of(exec))) return;
  bin_bytes(exec, samples, table);
  samples.byte_bins = table;
}

FillShape one_shot_fill(const Samples& samples, const Totals& totals, HistogramMethod method) {
  Index input_bytes = 0;
  for (int d = 0; d < samples.grid.rank; ++d)
    input_bytes += samples.column[d].size() * samples.column[d].element_bytes();
  const Index for_tables = smaller<Index>(input_bytes / 4, 8192);
  return {samples, totals.kept, method, 2 * input_bytes - for_tables};
}

/// What a one-shot call takes from its workspace.
struct OneShot {
  Choice choice;
  FillSetup setup;
  MemoryPart<Cell> numbers;
  Workspace<std::byte> memory;

  OneShot(Executor exec, const FillShape& fill, Index numbered = 0)
      : choice(choose_kernel<Counting>(fill, machine_of(exec))),
        setup(exec, fill.samples.grid, fill.method, choice.workspace_bytes, choice.surveys,
              tabulates_bytes(fill.samples, choice.kernel, machine_of(exec)), least_resident_bins),
        numbers(setup.reserve<Cell>(numbered)),
        memory(exec, "karyon::histogram::workspace", setup.bytes) {
    setup.copy_tables(exec, memory.data());
    number_in_order(exec, numbers.span_in(memory.data()));
  }

  void count(Executor exec, Samples& samples, const Totals& totals) const {
    samples.grid = setup.grid(memory.data());
    tabulate_bytes(exec, choice.kernel, samples, setup.byte_bins.in(memory.data()));
    run<Counting>(exec, choice, samples, totals, true,
                  {setup.workspace.in(memory.data()), setup.coverage.in(memory.data())});
  }
};

/// Counts `joined` rows at a time, on two axes: the number of the row, and the samples' own.
[[gnu::noinline]] void count_joined_rows(Executor exec, const Samples& rows, const Totals& totals,
                                         Index joined) {
  const Index bins = totals.kept;
  const auto samples_of = [&](Index first, const Cell* numbers) {
    Column part = rows.column[0];
    part.data = address_of(part, first * part.stride[2]);
    part.extent[2] = smaller(joined, part.extent[2] - first);
    const Column numbered(Strided<const Cell, 2>{numbers, {part.extent[2], rows.line()}, {1, 0}});
    const auto end = static_cast<double>(joined);
    const Grid grid{2,
                    0,
                    static_cast<Cell>(joined * bins),
                    {binning_of(Axis(joined, -0.5, end - 0.5)), rows.grid.axis[0]}};
    return Samples{in_memory_order({{numbered, part}}, 1), grid};
  };
  const Samples largest = samples_of(0, nullptr);
  const OneShot call(exec,
                     {largest, largest.grid.cells, HistogramMethod::automatic,
                      one_shot_fill(rows, totals, {}).budget},
                     joined);
  for (Index first = 0; first < rows.row_count(); first += joined) {
    Samples samples = samples_of(first, call.numbers.in(call.memory.data()));
    const Index count = smaller(joined, rows.row_count() - first);
    call.count(
        exec, samples,
        totals_in(
            {&totals.count(first, 0), {1, count, bins}, {0, totals.row_stride, totals.stride[2]}},
            2));
  }
}

}  // namespace

FillSetup::FillSetup(Executor exec, const Grid& checked, HistogramMethod named,
                     Index workspace_bytes, bool surveys, bool tabulates, int resident_from)
    : given_grid(checked),
      method(named),
      workspace(reserve<std::byte>(workspace_bytes)),
      coverage(reserve<Coverage>(surveys ? 1 : 0)),
      byte_bins(reserve<Cell>(tabulates ? checked.rank * byte_values : 0)) {
  for (int d = 0; d < checked.rank; ++d) {
    const Binning& axis = checked.axis[d];
    if (exec.kind != Executor::Kind::device || axis.rule != Binning::Rule::guided) continue;
    if (axis.bins >= resident_from) {
      given_grid.axis[d] = with_resident_tables(exec, axis);
      continue;
    }
    edges[d] = reserve<double>(axis.bins + 1);
    guide[d] = reserve<std::uint32_t>(axis.guide_size);
  }
}

void FillSetup::copy_tables(Executor exec, std::byte* memory) const {
  for (int d = 0; d < given_grid.rank; ++d) {
    if (edges[d].count == 0) continue;
    upload(exec, edges[d].in(memory), given_grid.axis[d].edges,
           edges[d].span_in(memory).size_bytes());
    upload(exec, guide[d].in(memory), given_grid.axis[d].guide,
           guide[d].span_in(memory).size_bytes());
  }
}

Grid FillSetup::grid(std::byte* memory) const {
  Grid result = given_grid;
  for (int d = 0; d < result.rank; ++d) {
    if (edges[d].count == 0) continue;
    result.axis[d].edges = edges[d].in(memory);
    result.axis[d].guide = guide[d].in(memory);
  }
  return result;
}

Totals totals_in(const Strided<std::uint64_t, HistogramCall::max_rank>& counts, int rank) {
  constexpr int last = HistogramCall::max_rank - 1;
  Totals totals{{counts.data}, {}, nullptr, 0, 1, 1};
  for (int d = last; d > last - rank; --d) {
    totals.extent[d] = static_cast<Cell>(counts.extent[d]);
    totals.stride[d] = counts.stride[d];
    totals.evenly_spaced &= counts.stride[d] == totals.cell_count * counts.stride[last];
    totals.cell_count *= totals.extent[d];
  }
  totals.kept = totals.cell_count;
  return totals;
}

template <class Kind>
void add_samples(Executor exec, Samples& samples, const Totals& totals, const FillSetup& setup,
                 std::byte* memory) {
  const Choice choice = choose_kernel<Kind>(
      {samples, totals.kept, setup.method, setup.workspace.count}, machine_of(exec));
  tabulate_bytes(exec, choice.kernel, samples, setup.byte_bins.in(memory));
  run<Kind>(exec, choice, samples, totals, false,
            {setup.workspace.in(memory), setup.coverage.in(memory)});
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, add_samples)

void add_variations(Executor exec, Samples& samples, Variations variations, const Totals& totals,
                    const FillSetup& setup, std::byte* memory) {
  if constexpr (has_device) {
    tabulate_bytes(exec, Kernel::device_variations, samples, setup.byte_bins.in(memory));
    for_each_pass(
        samples, pass_extents(samples, Points::max_size),
        [&](const Points& points, Index) { sum_variations(exec, points, totals, variations); });
  }
}

void run_once(Executor exec, Samples& samples, const Totals& totals, HistogramMethod method) {
  const Region region("karyon::histogram::fill");
  OneShot(exec, one_shot_fill(samples, totals, method)).count(exec, samples, totals);
}

void run_rows_once(Executor exec, Samples& rows, const Totals& totals, HistogramMethod method) {
  const Index joined = rows_to_join(one_shot_fill(rows, totals, method), machine_of(exec));
  if (joined == 1) return run_once(exec, rows, totals, method);
  const Region region("karyon::histogram::fill");
  count_joined_rows(exec, rows, totals, joined);
}

Range find_range(Executor exec, const Column& samples) {
  const Region region("karyon::histogram::fit_axis");
  const Column ordered = in_memory_order({{samples}}).column[0];
  if constexpr (has_device) {
    if (on_device(exec)) return range_on_device(exec, ordered);
  }
  return range_on_host(exec, ordered);
}

}  // namespace karyon::detail::histogram_kernels
