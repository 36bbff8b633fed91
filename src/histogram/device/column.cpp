// Counts for one axis and one row on a GPU, with the samples' type and the axis' rule compiled in.
// That halves the registers, so that twice as many threads wait for memory.
#include "histogram/device/column_scratch.hpp"
#include "histogram/device/samples.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

// The largest teams share their counters among the most threads, so the fewest are merged.
constexpr int column_team = 1024;

template <class T, Binning::Rule Using>
struct CountColumn {
  static constexpr bool by_value = sizeof(T) == 1;
  static constexpr bool guided = Using == Binning::Rule::guided;

  Strided<const T, 2> samples;
  Grid grid;
  Totals totals;
  Cell size;  ///< of the counters
  Merge how;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    Binning axis = grid.axis[0];
    const auto scratch = scratch_arrays<ColumnScratch>(team, axis, bool{guided}, size);
    std::uint32_t* const counters = scratch.counters;
    if constexpr (guided) stage_tables(team, scratch, axis);
    for (Cell i = rank; i < size; i += column_team) counters[i] = 0;
    team.team_barrier();

    const Index threads = Index{team.league_size()} * column_team;
    for_each_sample(
        samples, Index{team.league_rank()} * column_team + rank, threads, [&](T sample) {
          if constexpr (by_value) {
            scratch_add(counters + static_cast<std::uint8_t>(sample), 1);
          } else {
            const double x = axis.position(sample);
            scratch_add(counters + smaller(grid.only_cell(x, axis.bin<Using>(x)), size), 1);
          }
        });
    team.team_barrier();

    for (Cell i = rank; i < size; i += column_team) {
      Cell cell = i;
      if constexpr (by_value) {
        const double x = axis.position(static_cast<T>(i));
        cell = grid.only_cell(x, axis.bin(x));
      }
      if (cell < totals.kept) merge(how, {counters[i]}, totals, 0, cell);
    }
  }

  /// Points the axis to a copy of its tables in scratch.
  KOKKOS_FORCEINLINE_FUNCTION static void stage_tables(const Team& team,
                                                       const ColumnScratch& scratch,
                                                       Binning& axis) {
    for (int i = team.team_rank(); i < axis.bins; i += column_team)
      scratch.edges[i] = axis.edges[i];
    for (int i = team.team_rank(); i < axis.guide_size; i += column_team)
      scratch.guide[i] = axis.guide[i];
    axis.edges = scratch.edges;
    axis.guide = scratch.guide;
  }
};

template <Binning::Rule Using, class T>
void launch_column(Executor exec, const Problem& problem, const Strided<const T, 2>& samples) {
  using Functor = CountColumn<T, Using>;
  const Grid& grid = problem.points.grid;
  const Cell size = column_counters(problem.points.column[0], problem.totals.kept);
  const std::size_t bytes = scratch_bytes<ColumnScratch>(grid.axis[0], Functor::guided, size);
  const int least_part = larger<int>(4 * column_team, size);
  const int teams = device_limits(exec).resident_teams(column_team, 2);
  const int parts = parts_for(teams, 1, problem.points.size, least_part);
  // Several values may share a bin, and a bin may have no value.
  const Merge how = start_merging(exec, problem, Functor::by_value || parts > 1);
  for_each_team<column_team, 2>(exec, "karyon::histogram::count_column",
                                {parts, column_team, bytes},
                                Functor{samples, grid, problem.totals, size, how});
}

}  // namespace

void count_column(Executor exec, const Problem& problem) {
  using Rule = Binning::Rule;
  with_type(problem.points.column[0], [&]<class T>(const Strided<const T, 2>& samples) {
    if constexpr (std::is_floating_point_v<T>) {
      if (problem.points.grid.axis[0].rule == Rule::guided)
        return launch_column<Rule::guided>(exec, problem, samples);
    }
    launch_column<Rule::nearest_edge>(exec, problem, samples);
  });
}

}  // namespace karyon::detail::histogram_kernels
