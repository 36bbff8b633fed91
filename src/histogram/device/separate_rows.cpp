// Counts of many rows in few bins on a GPU: each team counts in scratch, then merges into the
// totals.
#include "histogram/device/rows.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

using WordTasks = RowTasks<256, 1>;

template <Specialisation For>
struct CountRows {
  Points points;
  Totals totals;
  WordTasks tasks;
  Merge how;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* counters = team_scratch<std::uint32_t>(team);
    const int rank = team.team_rank();
    for (Cell i = rank; i < tasks.words(); i += WordTasks::team_size) counters[i] = 0;
    team.team_barrier();

    const RowTask task = tasks[team.league_rank()];
    const RowPlace place = tasks.place_of(rank, false);
    if (task.first_row + place.row < points.rows) count(task, place, counters);
    team.team_barrier();
    tasks.deliver(task, rank, counters, how, totals, points.rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION void count(const RowTask& task, RowPlace place,
                                         std::uint32_t* counters) const {
    const Index row = task.first_row + place.row;
    const int turn = tasks.turn_samples();
    const int start = turn * task.part + place.lane * batch_packet - head_start(points, row);
    KARYON_NO_UNROLL
    for (int first = start; first < points.size; first += turn * tasks.parts) {
      Cell cells[Batch<>::size];
      find_cells<For>(points, Batch<>(row, first, turn / 2, points.size), cells);
      tasks.tally(task, place.row, cells, counters);
    }
  }
};

WordTasks word_tasks(Executor exec, const Problem& problem) {
  return {device_limits(exec), problem, 1, 4 * Batch<>::size};
}

void launch_word_tasks(Executor exec, const Problem& problem) {
  const WordTasks tasks = word_tasks(exec, problem);
  const Merge how = start_merging(exec, problem, tasks.parts > 1);
  const LaunchShape launch_shape{tasks.count, WordTasks::team_size,
                                 tasks.words() * sizeof(std::uint32_t)};
  with_specialisation<Specialisation::one_uniform_float, Specialisation::one_axis>(
      problem.points, [&](auto kind) {
        for_each_team<WordTasks::team_size, WordTasks::resident_teams>(
            exec, "karyon::histogram::count_rows", launch_shape,
            CountRows<kind()>{problem.points, problem.totals, tasks, how});
      });
}

}  // namespace

void count_rows(Executor exec, const Problem& problem) {
  const Index rows = problem.points.rows;
  const Index most = word_tasks(exec, problem).max_launch_rows();
  for (Index first = 0; first < rows; first += most)
    launch_word_tasks(exec, rows_of(problem, first, smaller(rows - first, most)));
}

}  // namespace karyon::detail::histogram_kernels
