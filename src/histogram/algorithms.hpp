#pragma once

#include "histogram/groups.hpp"
#include "histogram/problem.hpp"
#include "support/device_limits.hpp"

namespace karyon::detail::histogram_kernels {

// `Value` is std::uint64_t for counts, or double for weights.

template <class Value>
void clear(Executor exec, const Totals<Value>& totals, Index rows);

/// A GPU team keeps sums of weights in registers.
inline constexpr Cell device_register_cells = 1504;

/// How many cells a GPU team or a host thread holds at once. More take several sweeps over the
/// samples, each for one window of the cells.
template <class Value>
Cell device_scratch_cells(Executor exec) {
  if (weighted<Value>) return device_register_cells;
  return static_cast<Cell>(device_limits(exec).team_scratch_bytes / sizeof(Tally<Value>) - 1);
}
template <class Value>
inline constexpr Cell host_scratch_cells = max_stack_buffer_bytes / sizeof(Tally<Value>) - 1;

/// The cells, split evenly into the fewest windows of at most `capacity`.
struct Windows {
  int count;
  Cell size;

  Windows(Cell cells, Cell capacity)
      : count(static_cast<int>(ceil_div(cells, capacity))), size(ceil_div(cells, count)) {}
};

void count_in_device_scratch(Executor exec, const Problem<std::uint64_t>& problem);
void count_in_device_scratch(Executor exec, const Problem<double>& problem);
/// Cases of that with kernels of their own. Each returns false if it is another case.
bool count_plain_column(Executor exec, const Problem<std::uint64_t>& problem);
bool count_adjacent_rows(Executor exec, const Problem<std::uint64_t>& problem);

template <class Value>
void count_in_host_scratch(Executor exec, const Problem<Value>& problem);

// Each of the following adds to the totals.

/// Any back end, with atomics on the totals themselves.
template <class Value>
void count_by_scatter(Executor exec, const Problem<Value>& problem);

/// Into how many parts host threads split each row.
int host_parts(Executor exec, Index rows, Index size);

/// Each part of a row has a copy of all of the grid's cells, unless it is the only one.
template <class Value>
void count_in_copies(Executor exec, const Problem<Value>& problem, int parts, Tally<Value>* copies);

/// For many rows that lie side by side in memory: each host thread reads across its own.
void count_across_rows(Executor exec, const Problem<std::uint64_t>& problem);

/// One row, and the cells that `groups` covers.
template <class Value>
void count_groups_on_device(Executor exec, const Problem<Value>& problem,
                            const Groups<Value>& groups);
template <class Value>
void count_groups_on_host(Executor exec, const Problem<Value>& problem,
                          const Groups<Value>& groups);

}  // namespace karyon::detail::histogram_kernels
