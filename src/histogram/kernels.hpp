#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include <algorithm>

#include "backend/device_limits.hpp"
#include "histogram/coverage.hpp"
#include "histogram/groups.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

void clear_counts(Executor exec, const Totals& totals, Index rows);

/// How many cells a GPU team or a host thread holds at once. More take several sweeps over the
/// samples, each for one window of the cells.
inline Cell device_word_cells(const DeviceLimits& limits) {
  return static_cast<Cell>(limits.team_scratch_bytes / sizeof(std::uint32_t) - 1);
}
template <class Kind>
inline constexpr Cell device_register_cells = is_averaging<Kind> ? 1120 : 1504;
/// The rest of the stack buffer is for a chunk's positions and entries.
template <class Kind>
inline constexpr Cell host_scratch_cells = (max_stack_buffer_bytes -
                                            (is_counting<Kind> ? 7168 : 12288)) /
                                               sizeof(typename Kind::Tally) -
                                           1;

/// The cells, split evenly into the fewest windows of at most `capacity`.
struct Windows {
  int count;
  Cell size;

  Windows(Cell cells, Cell capacity)
      : count(static_cast<int>(ceil_div(cells, capacity))), size(ceil_div(cells, count)) {}
};

inline int weight_bytes(const Operands& operands) {
  const Column& weights = operands.column[Operands::weights];
  return weights.is_given() ? static_cast<int>(weights.element_bytes()) : 0;
}

// Each of the following overwrites the totals or adds to them, as the problem says.

/// One row on one axis, whose rule is the nearest edge, or a guide that fits in scratch.
void count_column(Executor exec, const Problem& problem);
void count_rows(Executor exec, const Problem& problem);
/// Rows that lie side by side in memory.
void count_adjacent_rows(Executor exec, const Problem& problem);

template <class Kind>
void count_in_host_scratch(Executor exec, const Problem& problem);

// Each of the following adds to the totals.

/// Any back end, with atomics on the totals themselves.
template <class Kind>
void count_by_scatter(Executor exec, const Problem& problem);

/// Looks at a few thousand samples, and leaves its choice on the device.
void survey(Executor exec, const Problem& problem, SurveyLimits limits, Coverage* chosen);
/// Without a survey, it covers every cell.
void count_in_tables(Executor exec, const Problem& problem, const Coverage* surveyed);
template <class Weight>
void weigh_in_tables(Executor exec, const Problem& problem, const Coverage* surveyed,
                     Spilling spilling);
/// With a survey, it does nothing unless that has declined the tables.
template <class Kind>
void sum_by_sorting(Executor exec, const Problem& problem, const Coverage* surveyed);

/// The weights of one sample.
struct Variations {
  Cell count;
  Index stride;
};

/// On a GPU, with rounded sums. The points' weights are the first of each sample.
void sum_variations(Executor exec, const Points& points, const Totals& totals,
                    Variations variations);

inline constexpr Index min_items_per_worker = 1 << 14;

/// Into how many parts host threads split each row.
inline int host_parts(int threads, Index rows, Index size) {
  return static_cast<int>(
      std::clamp<Index>(size / min_items_per_worker, 1, ceil_div<Index>(threads, rows)));
}

/// What a host thread's own copy has for each cell. Counts are bytes that carry to the totals, so
/// that millions of them stay in the cache.
template <class Kind>
using CopiedCell = std::conditional_t<is_counting<Kind>, std::uint8_t, typename Kind::Tally>;

/// No two copies share a cache line.
template <class Kind>
Index copy_bytes(Cell nowhere) {
  return round_up((Index{nowhere} + 1) * Index{sizeof(CopiedCell<Kind>)}, 128);
}

/// Each part of a row has a copy of all cells. Without `memory`, there is one part.
template <class Kind>
void count_in_copies(Executor exec, const Problem& problem, int parts, std::byte* memory);

/// The same for the samples that `loop` adds. Several parts without `memory` use atomics.
template <class Kind>
void count_from_buffers(Executor exec, const Grid& grid, const Totals& totals, Index count,
                        const std::function<void(Index, Index, SampleBuffer&)>& loop, int parts,
                        std::byte* memory);

/// For many rows that lie side by side in memory: each host thread reads across its own.
void count_across_rows(Executor exec, const Problem& problem);

// The two levels, for one row and the cells that `groups` covers.
void sort_tiles_on_device(Executor exec, const Problem& problem, const Groups& groups);
/// Weights need a survey, for their band.
void count_groups_on_device(Executor exec, const Problem& problem, const Groups& groups,
                            const Coverage* surveyed, bool exact);
void average_groups_on_device(Executor exec, const Problem& problem, const Groups& groups);
template <class Kind>
void count_groups_on_host(Executor exec, const Problem& problem, const Groups& groups);

/// Writes the cell of each sample, in C order.
void bin_samples(Executor exec, const Points& points, Cell* cells);
void bin_samples_on_host(Executor exec, const Points& points, Cell* cells);
/// Writes the table for Samples::byte_bins.
void bin_bytes(Executor exec, const Samples& samples, Cell* bins);

}  // namespace karyon::detail::histogram_kernels
