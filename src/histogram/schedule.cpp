#include "histogram/schedule.hpp"

#include "support/has_device.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

/// Fewer samples than this do not repay the launches of two levels.
constexpr Index two_level_samples = 1 << 18;

template <class Value>
HistogramMethod best_method(Executor exec, Cell cells, Index size) {
  const bool groups_pay =
      size >= larger<Index>(two_level_samples, cells) && cells <= Groups<Value>::max_cells;
  if (on_device(exec)) {
    // Windows that run together share their reads through the cache.
    constexpr Cell most_windows = 5;
    if (cells <= most_windows * device_scratch_cells<Value>(exec)) return HistogramMethod::scratch;
    const bool atomics_seldom_meet = weighted<Value> && cells > 1 << 17;
    return groups_pay && !atomics_seldom_meet ? HistogramMethod::two_level
                                              : HistogramMethod::scatter;
  }
  if (cells <= host_scratch_cells<Value>) return HistogramMethod::scratch;
  const bool copy_is_cached = cells * sizeof(Tally<Value>) <= 2 << 20;
  return groups_pay && !copy_is_cached ? HistogramMethod::two_level : HistogramMethod::scatter;
}

/// The samples [first, first + size) of the rows from `row` on.
Column part_of(Column column, Index row, Index first, Index size) {
  column.data = address_of(column, row, first);
  column.size = size;
  return column;
}

}  // namespace

template <class Value>
Schedule<Value>::Schedule(Executor exec, HistogramMethod method, const Grid& grid,
                          const Column& samples, Index budget)
    : exec_(exec), pass_size_(smaller(samples.size, Points::max_size)) {
  const Index rows = samples.rows;
  if (rows == 0 || pass_size_ == 0) return;
  const Cell cells = grid.cells();
  const bool named = method != HistogramMethod::automatic;
  const bool side_by_side =
      rows >= 16 * Index{concurrency(exec)} && samples.row_stride < samples.stride;
  if (!named && !on_device(exec) && side_by_side) {
    algorithm_ = Algorithm::across_rows;
    return;
  }
  if (!named) method = best_method<Value>(exec, cells, pass_size_);
  if (method == HistogramMethod::scratch) return;
  if (method == HistogramMethod::two_level &&
      plan_two_level(cells, budget, named ? 1 : two_level_samples)) {
    return;
  }
  algorithm_ = Algorithm::atomics;
  if (on_device(exec)) return;
  parts_ = host_parts(exec, rows, pass_size_);
  const Index bytes = parts_ == 1 ? 0 : rows * parts_ * cells * Index{sizeof(Tally<Value>)};
  if (bytes > budget) return;
  algorithm_ = Algorithm::copies;
  workspace_bytes_ = bytes;
}

/// Takes the fewest passes whose groups fit the budget, unless those would be too short.
template <class Value>
bool Schedule<Value>::plan_two_level(Cell cells, Index budget, Index least_pass) {
  constexpr Index tile = Groups<Value>::tile_size;
  // Passes this long repay the merging of every group, and need no more than the GPU's pool keeps.
  constexpr Index device_pass = weighted<Value> ? 3 << 22 : 1 << 26;
  const Index host_pass = larger<Index>(1 << 22, Index{4} * cells);
  Index size = smaller(pass_size_, on_device(exec_) ? device_pass : host_pass);
  if (Groups<Value>::bytes(size, cells) > budget) {
    const Index fixed = Groups<Value>::bytes(0, cells);
    size = (budget - fixed) / (Groups<Value>::bytes(tile, cells) - fixed) * tile;
  }
  if (size < least_pass) return false;
  algorithm_ = Algorithm::two_level;
  pass_size_ = size;
  workspace_bytes_ = Groups<Value>::bytes(size, cells);
  return true;
}

template <class Value>
void Schedule<Value>::run(const Grid& grid, std::span<const Column> columns,
                          const Totals<Value>& totals, bool overwrites,
                          std::byte* workspace) const {
  const Index rows = columns[0].rows;
  const Index size = columns[0].size;
  if (overwrites && (algorithm_ != Algorithm::scratch || rows == 0 || size == 0)) {
    clear(exec_, totals, rows);
    overwrites = false;
  }
  const Index rows_at_once = algorithm_ == Algorithm::two_level ? 1 : rows;
  for (Index row = 0; row < rows; row += rows_at_once) {
    for (Index first = 0; first < size; first += pass_size_) {
      const auto length = static_cast<int>(smaller(pass_size_, size - first));
      Problem<Value> problem{
          {grid, {}, {}, rows_at_once, length}, totals, overwrites && first == 0};
      for (int d = 0; d < std::ssize(columns); ++d) {
        Column& column = d < grid.rank ? problem.points.column[d] : problem.points.weights;
        column = part_of(columns[d], row, first, length);
      }
      problem.totals.bins[0] += row * totals.row_stride;
      run_pass(problem, workspace);
    }
  }
}

template <class Value>
void Schedule<Value>::run_pass(const Problem<Value>& problem, std::byte* workspace) const {
  if (algorithm_ == Algorithm::atomics) return count_by_scatter(exec_, problem);
  if constexpr (!weighted<Value>) {
    if (algorithm_ == Algorithm::across_rows) return count_across_rows(exec_, problem);
  }
  if (algorithm_ == Algorithm::copies) {
    return count_in_copies(exec_, problem, parts_, reinterpret_cast<Tally<Value>*>(workspace));
  }
  if (algorithm_ == Algorithm::scratch) {
    if constexpr (has_device) {
      if (on_device(exec_)) return count_in_device_scratch(exec_, problem);
    }
    return count_in_host_scratch(exec_, problem);
  }
  for (Cell first = 0; first < problem.totals.cells; first += Groups<Value>::max_cells) {
    const Groups<Value> groups(workspace, problem.points.size, first, problem.totals.cells);
    if (!on_device(exec_)) {
      count_groups_on_host(exec_, problem, groups);
    } else if constexpr (has_device) {
      count_groups_on_device(exec_, problem, groups);
    }
  }
}

template class Schedule<std::uint64_t>;
template class Schedule<double>;

}  // namespace karyon::detail::histogram_kernels
