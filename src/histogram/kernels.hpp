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
/// The same on the host, for points whose cells are found already.
void sum_variations_on_host(Executor exec, const Points& points, const Cell* cells,
                            const Totals& totals, Variations variations);
inline constexpr Cell cells_of_an_owner = 16;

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
                        const std::function<void(Index, Index, LoopBuffer&)>& loop, int parts,
                        std::byte* memory);

/// How host threads share rows that lie side by side in memory: in blocks of rows, and where those
/// are few and long, in parts of each.
struct RowBlocks {
  static constexpr Index most_rows = 256;

  int parts;
  Index rows;  ///< of a block
  Index tasks;
  int workers;
  Index bytes;  ///< for each worker

  RowBlocks(const Samples& samples, int threads) {
    constexpr Index cached_bytes = 1 << 20;
    const Index cells = Index{samples.nowhere()} + 1;
    const Index all_rows = samples.row_count();
    const Index most = std::clamp<Index>(cached_bytes / cells, 16, most_rows);
    const bool repays_atomics = samples.line() >= 16 * cells * threads;
    parts = repays_atomics && all_rows < 8 * most * threads ? threads : 1;
    rows =
        equal_part(all_rows, parts > 1 ? most : smaller(most, ceil_div<Index>(all_rows, threads)));
    tasks = ceil_div(all_rows, rows) * parts;
    workers = host_parts(static_cast<int>(smaller<Index>(threads, tasks)), 1,
                         all_rows * (samples.line() + cells));
    bytes = round_up(rows * cells, 128);
  }
};

void count_across_rows(Executor exec, const Problem& problem, std::byte* memory);

inline constexpr int max_short_row = 64;

/// It overwrites the totals or adds to them, as the problem says.
void count_short_rows(Executor exec, const Problem& problem);

/// Adds to the totals the samples of a column of bytes, from how many there are of each value.
void add_byte_counts(Executor exec, const Problem& problem, const std::uint64_t* counts);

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
