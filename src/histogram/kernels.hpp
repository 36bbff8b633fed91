#pragma once

#include <algorithm>

#include "backend/device_limits.hpp"
#include "histogram/groups.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

template <class Kind>
void clear(Executor exec, const Totals<Kind>& totals, Index rows);

/// A GPU team keeps sums of weights in registers.
inline constexpr Cell device_register_cells = 1504;

/// How many cells a GPU team or a host thread holds at once. More take several sweeps over the
/// samples, each for one window of the cells.
template <class Kind>
Cell device_scratch_cells(const DeviceLimits& limits) {
  if (Kind::weighted) return device_register_cells;
  return static_cast<Cell>(limits.team_scratch_bytes / sizeof(Tally<Kind>) - 1);
}
template <class Kind>
inline constexpr Cell host_scratch_cells = max_stack_buffer_bytes / sizeof(Tally<Kind>) - 1;

/// The cells, split evenly into the fewest windows of at most `capacity`.
struct Windows {
  int count;
  Cell size;

  Windows(Cell cells, Cell capacity)
      : count(static_cast<int>(ceil_div(cells, capacity))), size(ceil_div(cells, count)) {}
};

// Each of the following overwrites the totals or adds to them, as the problem says.

void count_in_device_scratch(Executor exec, const Problem<Counting>& problem);
/// One row on one axis, whose rule is the nearest edge, or a guide that fits in scratch.
void count_column(Executor exec, const Problem<Counting>& problem);
/// Rows that lie side by side in memory.
void count_adjacent_rows(Executor exec, const Problem<Counting>& problem);
void weigh_in_device_scratch(Executor exec, const Problem<Weighing>& problem);

template <class Kind>
void count_in_host_scratch(Executor exec, const Problem<Kind>& problem);

// Each of the following adds to the totals.

/// Any back end, with atomics on the totals themselves.
template <class Kind>
void count_by_scatter(Executor exec, const Problem<Kind>& problem);

inline constexpr Index min_items_per_worker = 1 << 14;

/// Into how many parts host threads split each row.
inline int host_parts(int threads, Index rows, Index size) {
  return static_cast<int>(
      std::clamp<Index>(size / min_items_per_worker, 1, ceil_div<Index>(threads, rows)));
}

/// Each part of a row has a copy of all of the grid's cells, unless it is the only one.
template <class Kind>
void count_in_copies(Executor exec, const Problem<Kind>& problem, int parts, Tally<Kind>* copies);

/// For many rows that lie side by side in memory: each host thread reads across its own.
void count_across_rows(Executor exec, const Problem<Counting>& problem);

/// One row, and the cells that `groups` covers.
template <class Kind>
void count_groups_on_device(Executor exec, const Problem<Kind>& problem,
                            const Groups<Kind>& groups);
template <class Kind>
void count_groups_on_host(Executor exec, const Problem<Kind>& problem, const Groups<Kind>& groups);

}  // namespace karyon::detail::histogram_kernels
