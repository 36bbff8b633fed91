// Sums in double for few bins on a GPU: teams with different windows read the same samples.
#include "histogram/device/cells.hpp"
#include "histogram/device/sorted_sums.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

template <class Kind, bool Weighted, Specialisation For>
struct SumBySorting {
  using Sums = SortedSums<Kind, Weighted>;
  using Part = BatchFor<For, Sums::own_samples / batch_packet>;

  Points points;
  Totals totals;
  Windows windows;
  int copies;
  const Coverage* surveyed;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (surveyed != nullptr && !surveyed->declined) return;
    const int rank = team.team_rank();
    int part = team.league_rank();
    const Cell first_cell = pop_digit(part, windows.count) * windows.size;
    const int distance = team.league_size() / windows.count * Sums::tile;
    Sums sums(team, *team_scratch<typename Sums::Scratch>(team), windows.size, copies);
    const Lookahead lookahead(points, rank, Part::size);
    KARYON_NO_UNROLL
    for (int first = part * Sums::tile - head_start(points); first < points.places;
         first += distance) {
      // The team will have nothing else to do while it waits for the next tile.
      lookahead.fetch(first + distance);
      const Part batch(points, first + rank * batch_packet, Sums::team_size * batch_packet);
      Cell cells[Part::size];
      find_cells<For>(points, batch, cells);
      KARYON_UNROLL
      for (Cell& cell : cells) cell -= first_cell;
      sums.add(cells, [&](Operands::Role role, const auto& take) {
        if (role == Operands::weights) return read_reals(batch, points.column[role], take);
        read_any_type(batch, points.column[role], take);
      });
    }
    sums.deliver(totals, first_cell);
  }
};

template <class Kind, bool Weighted>
void launch_sorting(Executor exec, const Problem& problem, const Coverage* surveyed) {
  using Sums = SortedSums<Kind, Weighted>;
  const Windows windows(problem.totals.kept, device_register_cells<Kind>);
  // Copies must repay the atomics that merge them.
  const int copies =
      std::clamp<int>(problem.points.size >> 16, 1, device_register_cells<Kind> / windows.size);
  with_specialisation<Specialisation::one_uniform_float, Specialisation::general>(
      problem.points, [&](auto kind) {
        using Functor = SumBySorting<Kind, Weighted, kind()>;
        const int teams = device_limits(exec).resident_teams(Sums::team_size, 2);
        const int parts = parts_for(teams, windows.count, problem.points.places, Sums::tile);
        for_each_team<Sums::team_size, 2>(
            exec, "karyon::histogram::sum_by_sorting",
            {Index{parts} * windows.count, Sums::team_size, sizeof(typename Sums::Scratch)},
            Functor{problem.points, problem.totals, windows, copies, surveyed});
      });
}

}  // namespace

template <class Kind>
void sum_by_sorting(Executor exec, const Problem& problem, const Coverage* surveyed) {
  if constexpr (Kind::numbers > 1) {
    if (weight_bytes(problem.points) == 0)
      return launch_sorting<Kind, false>(exec, problem, surveyed);
  }
  launch_sorting<Kind, true>(exec, problem, surveyed);
}

KARYON_ONE_FUNCTION(sum_by_sorting, Weighing)
KARYON_ONE_FUNCTION(sum_by_sorting, Averaging)

}  // namespace karyon::detail::histogram_kernels
