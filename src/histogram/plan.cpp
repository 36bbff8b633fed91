#include "histogram/plan.hpp"

#include "backend/has_device.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// The samples [first, first + size) of the rows from `row` on.
Column part_of(Column column, Index row, Index first, Index size) {
  column.data = address_of(column, row, first);
  column.size = size;
  return column;
}

bool has_two_levels(Kernel kernel) {
  return kernel == Kernel::host_two_level || kernel == Kernel::device_two_level;
}

bool only_adds(Kernel kernel) {
  return has_two_levels(kernel) || kernel == Kernel::atomics ||
         kernel == Kernel::host_across_rows || kernel == Kernel::host_copies;
}

template <class Kind>
void run_two_levels(Executor exec, Kernel kernel, const Problem<Kind>& problem,
                    std::byte* workspace) {
  for (Cell first = 0; first < problem.totals.cells; first += Groups<Kind>::max_cells) {
    const Groups<Kind> groups(workspace, problem.points.size, first, problem.totals.cells);
    if (kernel == Kernel::host_two_level) count_groups_on_host(exec, problem, groups);
    if constexpr (has_device) {
      if (kernel == Kernel::device_two_level) count_groups_on_device(exec, problem, groups);
    }
  }
}

template <class Kind>
void run_kernel(Executor exec, Choice choice, const Problem<Kind>& problem, std::byte* workspace) {
  const Kernel kernel = choice.kernel;
  if (has_two_levels(kernel)) return run_two_levels(exec, kernel, problem, workspace);
  if (kernel == Kernel::atomics) return count_by_scatter(exec, problem);
  if (kernel == Kernel::host_scratch) return count_in_host_scratch(exec, problem);
  if (kernel == Kernel::host_copies)
    return count_in_copies(exec, problem, choice.parts, reinterpret_cast<Tally<Kind>*>(workspace));
  if constexpr (std::is_same_v<Kind, Counting>) {
    if (kernel == Kernel::host_across_rows) return count_across_rows(exec, problem);
    if constexpr (has_device) {
      if (kernel == Kernel::device_column) return count_column(exec, problem);
      if (kernel == Kernel::device_adjacent_rows) return count_adjacent_rows(exec, problem);
      if (kernel == Kernel::device_scratch) return count_in_device_scratch(exec, problem);
    }
  } else if constexpr (has_device) {
    if (kernel == Kernel::device_weights) return weigh_in_device_scratch(exec, problem);
  }
}

}  // namespace

Setup::Setup(Executor exec, const Grid& checked, HistogramMethod named, Index workspace_bytes)
    : host_grid(checked), method(named), workspace(reserve<std::byte>(workspace_bytes)) {
  for (int d = 0; d < checked.rank; ++d) {
    const Binning& axis = checked.axis[d];
    if (exec.kind != Executor::Kind::device || axis.rule != Binning::Rule::guided) continue;
    edges[d] = reserve<double>(axis.bins + 1);
    guide[d] = reserve<std::uint32_t>(axis.guide_size);
  }
}

void Setup::copy_tables(Executor exec, std::byte* memory) const {
  for (int d = 0; d < host_grid.rank; ++d) {
    if (edges[d].count == 0) continue;
    upload(exec, edges[d].in(memory), host_grid.axis[d].edges,
           edges[d].span_in(memory).size_bytes());
    upload(exec, guide[d].in(memory), host_grid.axis[d].guide,
           guide[d].span_in(memory).size_bytes());
  }
}

Grid Setup::grid(std::byte* memory) const {
  Grid result = host_grid;
  for (int d = 0; d < result.rank; ++d) {
    if (edges[d].count == 0) continue;
    result.axis[d].edges = edges[d].in(memory);
    result.axis[d].guide = guide[d].in(memory);
  }
  return result;
}

template <class Kind>
void run(Executor exec, Choice choice, const Grid& grid, std::span<const Column> columns,
         const Totals<Kind>& totals, bool overwrites, std::byte* workspace) {
  const Index rows = columns[0].rows;
  const Index size = columns[0].size;
  if (overwrites && only_adds(choice.kernel)) {
    clear(exec, totals, rows);
    overwrites = false;
  }
  const Index rows_at_once = has_two_levels(choice.kernel) ? 1 : rows;
  for (Index row = 0; row < rows; row += rows_at_once) {
    for (Index first = 0; first < size; first += choice.pass_size) {
      const auto length = static_cast<int>(smaller(choice.pass_size, size - first));
      Problem<Kind> problem{{grid, {}, {}, rows_at_once, length}, totals, overwrites && first == 0};
      for (int d = 0; d < std::ssize(columns); ++d) {
        Column& column = d < grid.rank ? problem.points.column[d] : problem.points.weights;
        column = part_of(columns[d], row, first, length);
      }
      problem.totals.bins[0] += row * totals.row_stride;
      run_kernel(exec, choice, problem, workspace);
    }
  }
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, run)

void run_once(Executor exec, const Grid& grid, std::span<const Column> samples,
              const Totals<Counting>& totals, HistogramMethod method) {
  const Region region("karyon::histogram::fill");
  Index input_bytes = 0;
  for (const Column& column : samples)
    input_bytes += column.rows * column.size * column.element_bytes();
  const Choice choice = choose_kernel<Counting>(
      {grid, samples[0], totals.cells, method, 2 * input_bytes}, machine_of(exec));
  const Setup setup(exec, grid, method, choice.workspace_bytes);
  const Workspace<std::byte> memory(exec, "karyon::histogram::workspace", setup.bytes);
  setup.copy_tables(exec, memory.data());
  run(exec, choice, setup.grid(memory.data()), samples, totals, true,
      setup.workspace.in(memory.data()));
}

Range find_range(Executor exec, const Column& samples) {
  const Region region("karyon::histogram::fit_axis");
  if constexpr (has_device) {
    if (on_device(exec)) return range_on_device(exec, samples);
  }
  return range_on_host(exec, samples);
}

}  // namespace karyon::detail::histogram_kernels
