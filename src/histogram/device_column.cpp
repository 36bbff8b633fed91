// Counts for one axis and one row on a GPU, with the samples' type and the axis' rule compiled in.
// That halves the registers, so that twice as many threads wait for memory.
#include "histogram/device_samples.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

// The largest teams share their counters among the most threads, so the fewest are merged.
constexpr int column_team = 1024;

template <class T, Binning::Rule Using>
struct CountColumn {
  /// Bytes are counted by value, and only the 256 values are binned.
  static constexpr bool by_value = sizeof(T) == 1;

  Strided<const T, 2> samples;
  Grid grid;
  Totals<std::uint64_t> totals;
  Windows windows;
  Merge how;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    Binning axis = grid.axis[0];
    auto* counters = team_scratch<std::uint32_t>(team);
    if constexpr (Using == Binning::Rule::guided) counters = stage_tables(team, axis);
    for (Cell i = rank; i < windows.size; i += column_team) counters[i] = 0;
    team.team_barrier();

    int part = team.league_rank();
    const Cell first_cell = pop_digit(part, windows.count) * windows.size;
    const Index threads = Index{team.league_size() / windows.count} * column_team;
    for_each_sample(samples, Index{part} * column_team + rank, threads, [&](T sample) {
      if constexpr (by_value) {
        scratch_add(counters + static_cast<std::uint8_t>(sample), 1);
      } else {
        const double x = axis.position(sample);
        const Cell cell = grid.refine(0, 0, x, axis.bin<Using>(x));
        // A spare counter takes the other windows' samples, which is cheaper than a branch.
        scratch_add(counters + smaller(cell - first_cell, windows.size), 1);
      }
    });
    team.team_barrier();

    for (Cell i = rank; i < windows.size; i += column_team) {
      Cell cell = first_cell + i;
      if constexpr (by_value) cell = grid.refine(0, 0, static_cast<T>(i));
      if (cell < totals.cells) merge(how, {{counters[i]}}, totals, 0, cell);
    }
  }

  /// Points the axis to a copy of its tables in scratch, and returns what follows them there.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t* stage_tables(const Team& team, Binning& axis) {
    auto* edges = team_scratch<double>(team);
    auto* guide = reinterpret_cast<std::uint32_t*>(edges + axis.bins);
    for (int i = team.team_rank(); i < axis.bins; i += column_team) edges[i] = axis.edges[i];
    for (int i = team.team_rank(); i < axis.guide_size; i += column_team) guide[i] = axis.guide[i];
    axis.edges = edges;
    axis.guide = guide;
    return guide + axis.guide_size;
  }
};

template <Binning::Rule Using, class T>
bool count_column(Executor exec, const Problem<std::uint64_t>& problem,
                  const Strided<const T, 2>& samples) {
  using Kernel = CountColumn<T, Using>;
  const Grid& grid = problem.points.grid;
  const Windows windows(Kernel::by_value ? 256 : problem.totals.cells,
                        device_scratch_cells<std::uint64_t>(exec));
  std::size_t bytes = (windows.size + 1) * sizeof(std::uint32_t);
  if (Using == Binning::Rule::guided) {
    bytes += grid.bins * sizeof(double) + grid.axis[0].guide_size * sizeof(std::uint32_t);
  }
  const DeviceLimits limits = device_limits(exec);
  if (bytes > limits.team_scratch_bytes) return false;

  const int least_part = larger<int>(4 * column_team, windows.size);
  const int teams = limits.resident_teams(column_team, 2);
  const int parts = parts_for(teams, windows.count, problem.points.size, least_part);
  // Several values may share a bin, and a bin may have no value.
  const Merge how = start_merging(exec, problem, Kernel::by_value || parts > 1);
  for_each_team<column_team, 2>(exec, "karyon::histogram::count_column",
                                {Index{parts} * windows.count, column_team, bytes},
                                Kernel{samples, grid, problem.totals, windows, how});
  return true;
}

}  // namespace

bool count_plain_column(Executor exec, const Problem<std::uint64_t>& problem) {
  using Rule = Binning::Rule;
  const Points& points = problem.points;
  if (points.rows > 1 || points.grid.rank > 1) return false;
  bool counted = false;
  with_type(points.column[0], [&]<class T>(const Strided<const T, 2>& samples) {
    const Rule rule = points.grid.axis[0].rule;
    if (rule == Rule::nearest_edge || sizeof(T) == 1) {
      counted = count_column<Rule::nearest_edge>(exec, problem, samples);
    } else if constexpr (std::is_floating_point_v<T>) {
      counted = rule == Rule::guided && count_column<Rule::guided>(exec, problem, samples);
    }
  });
  return counted;
}

}  // namespace karyon::detail::histogram_kernels
