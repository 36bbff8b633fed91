// How GPU teams share out rows of samples. A team's task is one window of the cells, for one part
// of a few rows, and it counts them in words of scratch.
#pragma once

#include <bit>

#include "histogram/device/cells.hpp"
#include "histogram/merging.hpp"
#include "histogram/passes.hpp"

namespace karyon::detail::histogram_kernels {

/// The problem for some of the rows.
inline Problem rows_of(Problem problem, Index first, Index rows) {
  problem.points = part_of(problem.points, {0, 0, first, 0}, {1, 1, rows, problem.points.size});
  problem.totals.cells[0] = &problem.totals.count(first, 0);
  return problem;
}

struct RowTask {
  Index first_row;
  Cell first_cell;
  int part;
};

/// A thread's row among those of its team, and its lane along that row.
struct RowPlace {
  int row;
  int lane;
};

/// A word holds one cell's counters for `RowsPerWord` neighbouring rows.
template <int TeamSize, int RowsPerWord>
struct RowTasks {
  static constexpr int team_size = TeamSize;
  static constexpr int resident_teams = 1024 / TeamSize;  // at 64 registers a thread
  static constexpr int counter_bits = 32 / RowsPerWord;

  Windows windows;
  int rows = RowsPerWord;  ///< of one team; a power of two
  int lanes;               ///< the threads of each row
  int parts;
  Index count;

  /// A team takes `least_rows` if they fit, and more if a lane would not have `lane_samples`.
  RowTasks(const DeviceLimits& limits, const Problem& problem, int least_rows, int lane_samples)
      : windows(problem.totals.kept, capacity(limits)) {
    const Points& points = problem.points;
    const auto busy_lanes = std::bit_ceil<unsigned>(ceil_div(points.size, lane_samples));
    const Index wanted_rows = larger<Index>(TeamSize / busy_lanes, least_rows);
    while (rows < smaller(wanted_rows, points.rows) && 2 * words() <= capacity(limits) + 1)
      rows *= 2;
    lanes = TeamSize / rows;

    const Index least_part = larger<Index>(turn_samples(), windows.size);
    const Index whole_tasks = ceil_div(points.rows, rows) * windows.count;
    parts = parts_for(at_once(limits), whole_tasks, points.size, least_part);
    count = whole_tasks * parts;
  }

  /// The teams that the GPU runs together.
  static Index at_once(const DeviceLimits& limits) {
    return limits.resident_teams(TeamSize, resident_teams);
  }

  /// The most rows whose tasks one launch can hold.
  [[nodiscard]] Index max_launch_rows() const { return (Index{1} << 30) / windows.count * rows; }

  /// The samples of a row that a team takes together. The parts take such runs in turn.
  [[nodiscard]] KOKKOS_FUNCTION int turn_samples() const { return lanes * Batch<>::size; }

  /// Each row has a spare counter for the other windows' samples, which is cheaper than a branch.
  [[nodiscard]] KOKKOS_FUNCTION Cell first_word(int row) const {
    return row / RowsPerWord * (windows.size + 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION Cell words() const { return first_word(rows); }
  [[nodiscard]] KOKKOS_FUNCTION static int first_bit(int row) {
    return row % RowsPerWord * counter_bits;
  }

  KOKKOS_FORCEINLINE_FUNCTION RowTask operator[](Index number) const {
    const Cell first_cell = static_cast<Cell>(pop_digit(number, windows.count)) * windows.size;
    const auto part = static_cast<int>(pop_digit(number, parts));
    return {number * rows, first_cell, part};
  }

  /// Where rows are adjacent in memory, neighbouring threads take neighbouring rows.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowPlace place_of(int rank, bool rows_adjacent) const {
    if (rows_adjacent) return {rank % rows, rank / rows};
    return {rank / lanes, rank % lanes};
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void tally(const RowTask& task, int row, const Cell (&cells)[Size],
                                         std::uint32_t* counters) const {
    std::uint32_t* const row_words = counters + first_word(row);
    KARYON_UNROLL
    for (const Cell cell : cells) {
      scratch_add(row_words + smaller(cell - task.first_cell, windows.size), 1U << first_bit(row));
    }
  }

  /// One thread's share of bringing the team's counters to the totals.
  KOKKOS_FORCEINLINE_FUNCTION void deliver(const RowTask& task, int rank,
                                           const std::uint32_t* counters, Merge how,
                                           const Totals& totals, Index all_rows) const {
    constexpr std::uint32_t mask = ~0U >> (32 - counter_bits);
    const auto [row, lane] = place_of(rank, totals.row_stride < totals.stride[2]);
    if (task.first_row + row >= all_rows) return;
    for (Cell i = lane; i < windows.size && task.first_cell + i < totals.kept; i += lanes) {
      const std::uint32_t found = counters[first_word(row) + i] >> first_bit(row) & mask;
      merge(how, {found}, totals, task.first_row + row, task.first_cell + i);
    }
  }

 private:
  /// Counters that are less than a word can fill up, and their kernel keeps a word for saying so.
  static Cell capacity(const DeviceLimits& limits) {
    return device_word_cells(limits) - (RowsPerWord > 1 ? 1 : 0);
  }
};

}  // namespace karyon::detail::histogram_kernels
