// Counts for few bins on a GPU: each team counts in scratch, then merges into the totals.
#include <bit>

#include "histogram/algorithms.hpp"
#include "histogram/device_batch.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

// Four teams of this size fit on a multiprocessor with their scratch and 64 registers a thread.
constexpr int rows_team = 256;
constexpr int rows_resident = 4;

/// How the work is split. A team's task is one window of the cells, for one part of a few rows.
struct Split {
  static constexpr Cell capacity = device_scratch_cells<std::uint64_t>;
  static_assert((capacity + 1) * sizeof(std::uint32_t) <= max_scratch_bytes);

  Windows windows;
  bool rows_adjacent;  ///< in memory, so that neighbouring threads should take neighbouring rows
  int rows = 1;        ///< of one team; a power of two
  int parts;
  Index tasks;

  Split(Executor exec, const Points& points, Cell cells)
      : windows(cells, capacity),
        rows_adjacent(points.column[0].row_stride < points.column[0].stride) {
    const auto busy_lanes = std::bit_ceil<unsigned>(ceil_div(points.size, 4 * Batch<>::size));
    const Index wanted_rows = larger<Index>(rows_team / busy_lanes, rows_adjacent ? 32 : 1);
    while (rows < smaller(wanted_rows, points.rows) && 2 * counters() <= capacity + 1) rows *= 2;

    const Index least_part = larger<Index>(lanes() * Batch<>::size, windows.size);
    const Index whole_tasks = ceil_div(points.rows, rows) * windows.count;
    const Index teams = resident_threads(exec) / 2 / rows_team;
    parts = parts_for(teams, whole_tasks, points.size, least_part);
    tasks = whole_tasks * parts;
  }

  [[nodiscard]] KOKKOS_FUNCTION int lanes() const { return rows_team / rows; }
  /// Each row has a spare counter for the other windows' samples, which is cheaper than a branch.
  [[nodiscard]] KOKKOS_FUNCTION Cell counters() const { return rows * (windows.size + 1); }
};

template <Known What>
struct CountInScratch {
  Points points;
  Totals<std::uint64_t> totals;
  Split split;
  Merge how;
  Index first_task;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* counters = team_scratch<std::uint32_t>(team);
    const int rank = team.team_rank();
    for (Cell i = rank; i < split.counters(); i += rows_team) counters[i] = 0;
    team.team_barrier();

    Index task = first_task + team.league_rank();
    const Cell window = split.windows.size;
    const Cell first_cell = static_cast<Cell>(pop_digit(task, split.windows.count)) * window;
    const auto part = static_cast<int>(pop_digit(task, split.parts));
    const Index first_row = task * split.rows;
    if (const auto [row, lane] = place_of(rank, split.rows_adjacent);
        first_row + row < points.rows) {
      count(counters + row * (window + 1), first_row + row, part, lane, first_cell);
    }
    team.team_barrier();

    const auto [row, lane] = place_of(rank, totals.row_stride < totals.stride[2]);
    if (first_row + row >= points.rows) return;
    for (Cell i = lane; i < window && first_cell + i < totals.cells; i += split.lanes()) {
      merge(how, {{counters[row * (window + 1) + i]}}, totals, first_row + row, first_cell + i);
    }
  }

  /// A thread's row among the team's, and its lane along that row.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Kokkos::pair<int, int> place_of(
      int rank, bool rows_adjacent) const {
    if (rows_adjacent) return {rank % split.rows, rank / split.rows};
    return {rank / split.lanes(), rank % split.lanes()};
  }

  KOKKOS_FORCEINLINE_FUNCTION void count(std::uint32_t* counters, Index row, int part, int lane,
                                         Cell first_cell) const {
    const int step = split.lanes() * batch_packet;
    const int start = 2 * step * part + lane * batch_packet - head_start(points.column[0], row);
    KARYON_NO_UNROLL
    for (int first = start; first < points.size; first += 2 * step * split.parts) {
      Cell cells[Batch<>::size];
      find_cells<What>(points, Batch<>(row, first, step, points.size), cells);
      KARYON_UNROLL
      for (const Cell cell : cells) {
        scratch_add(counters + smaller(cell - first_cell, split.windows.size), 1);
      }
    }
  }
};

}  // namespace

void count_in_device_scratch(Executor exec, const Problem<std::uint64_t>& problem) {
  if (count_plain_column(exec, problem)) return;
  constexpr Index max_league = Index{1} << 30;
  const Split split(exec, problem.points, problem.totals.cells);
  const Merge how = start_merging(exec, problem, split.parts > 1);
  for (Index first = 0; first < split.tasks; first += max_league) {
    const League league{smaller(split.tasks - first, max_league), rows_team,
                        split.counters() * sizeof(std::uint32_t)};
    with_known(problem.points, [&](auto known) {
      for_each_team<rows_team, rows_resident>(
          exec, "karyon::histogram::count_in_scratch", league,
          CountInScratch<known()>{problem.points, problem.totals, split, how, first});
    });
  }
}

}  // namespace karyon::detail::histogram_kernels
