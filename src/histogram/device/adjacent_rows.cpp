// Counts for few bins on a GPU, where the rows lie side by side in memory. The more rows a team
// holds, the longer the runs that it reads, so its counters are half a word each.
#include "histogram/device/rows.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

using HalfWordTasks = RowTasks<512, 2>;

/// Single samples of one row, which are `step` apart. It serves as a Batch.
struct SpreadBatch {
  static constexpr int size = Batch<>::size;

  Index row;
  int first;
  int step;
  int row_size;
  bool shares_lines;  ///< with the rows of other teams

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const {
    return first + k * step < row_size;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_whole() const { return has(size - 1); }

  template <class T, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Column& column, const Take& take) const {
    const Strided<const T, 2> samples = typed<T>(column);
    T found[size];
    if (is_whole()) {
      const T* sample = &samples(row, first);
      const Index stride = recomputed(step * samples.stride[1]);
      KARYON_UNROLL
      for (int k = 0; k < size; ++k) {
        if (k > 0) sample += stride;
        found[k] = shares_lines ? read_with_line(sample) : *sample;
      }
    } else {
      KARYON_UNROLL
      for (int k = 0; k < size; ++k) found[k] = has(k) ? samples(row, first + k * step) : T{0};
    }
    KARYON_UNROLL
    for (int k = 0; k < size; ++k) take(k, found[k]);
  }
};

/// Counts in rounds. One that begins with every counter less than half full cannot overflow any, so
/// most teams deliver only once, however long their rows.
template <Specialisation For>
struct CountAdjacentRows {
  static constexpr int round_samples = 1 << (HalfWordTasks::counter_bits - 1);

  Points points;
  Totals totals;
  HalfWordTasks tasks;
  Merge first_merge;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const counters = team_scratch<std::uint32_t>(team);
    const int rank = team.team_rank();
    const RowTask task = tasks[team.league_rank()];
    const RowPlace place = tasks.place_of(rank, true);
    const int round = round_samples * tasks.parts;
    Merge how = first_merge;
    for (int first = task.part * tasks.turn_samples(); first < points.size;) {
      for (Cell i = rank; i <= tasks.words(); i += HalfWordTasks::team_size) counters[i] = 0;
      plain_barrier(team);
      do {
        if (task.first_row + place.row < points.rows)
          count(task, place, first, smaller(first + round, points.size), counters);
        first += round;
        plain_barrier(team);
      } while (first < points.size && !any_half_full(team, counters));
      tasks.deliver(task, rank, counters, how, totals, points.rows);
      if (how == Merge::store) how = Merge::add;
      plain_barrier(team);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void count(const RowTask& task, RowPlace place, int begin, int end,
                                         std::uint32_t* counters) const {
    KARYON_NO_UNROLL
    for (int first = begin + place.lane; first < end; first += tasks.turn_samples() * tasks.parts) {
      const SpreadBatch batch{task.first_row + place.row, first, tasks.lanes, points.size,
                              points.rows > tasks.rows};
      Cell cells[SpreadBatch::size];
      find_cells<For>(points, batch, cells);
      tasks.tally(task, place.row, cells, counters);
    }
  }

  /// The whole team calls it, and learns the answer from the word after the counters.
  KOKKOS_FORCEINLINE_FUNCTION bool any_half_full(const Team& team, std::uint32_t* counters) const {
    constexpr std::uint32_t top_bits = 0x80008000;
    std::uint32_t bits = 0;
    for (Cell i = team.team_rank(); i < tasks.words(); i += HalfWordTasks::team_size)
      bits |= counters[i];
    if ((bits & top_bits) != 0) scratch_add(counters + tasks.words(), 1);
    plain_barrier(team);
    return counters[tasks.words()] != 0;
  }
};

HalfWordTasks half_word_tasks(const DeviceLimits& limits, const Problem& problem) {
  return {limits, problem, limits.lanes, 16 * SpreadBatch::size};
}

/// How many rows the next launch takes. Those that would leave the last wave of teams part empty
/// get a launch of their own, in which they can be split into parts.
Index rows_of_launch(const DeviceLimits& limits, const Problem& problem) {
  const HalfWordTasks tasks = half_word_tasks(limits, problem);
  const Index wave = larger<Index>(HalfWordTasks::at_once(limits) / tasks.windows.count, 1);
  const Index rows = smaller(problem.points.rows, tasks.max_launch_rows());
  const Index rest = rows % (wave * tasks.rows);
  if (rest == 0 || rest == rows) return rows;
  return half_word_tasks(limits, rows_of(problem, rows - rest, rest)).parts > 1 ? rows - rest
                                                                                : rows;
}

void launch_adjacent_rows(Executor exec, const Problem& problem) {
  const HalfWordTasks tasks = half_word_tasks(device_limits(exec), problem);
  const Merge how = start_merging(exec, problem, tasks.parts > 1);
  const LaunchShape launch_shape{tasks.count, HalfWordTasks::team_size,
                                 (tasks.words() + 1) * sizeof(std::uint32_t)};
  with_specialisation<Specialisation::one_uniform_float, Specialisation::one_axis>(
      problem.points, [&](auto kind) {
        for_each_team<HalfWordTasks::team_size, HalfWordTasks::resident_teams>(
            exec, "karyon::histogram::count_adjacent_rows", launch_shape,
            CountAdjacentRows<kind()>{problem.points, problem.totals, tasks, how});
      });
}

}  // namespace

void count_adjacent_rows(Executor exec, const Problem& problem) {
  const Points& points = problem.points;
  for (Index first = 0; first < points.rows;) {
    const Index rows =
        rows_of_launch(device_limits(exec), rows_of(problem, first, points.rows - first));
    launch_adjacent_rows(exec, rows_of(problem, first, rows));
    first += rows;
  }
}

}  // namespace karyon::detail::histogram_kernels
