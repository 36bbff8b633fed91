// Sums in double for few bins on a GPU. Scratch has no fast atomic for doubles, so each team sorts
// a tile's entries by cell with integer ones, and then each thread sums its own cells in its
// registers.
#include "histogram/device/cells.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

template <class Kind, bool Weighted, Specialisation For>
struct SumBySorting {
  static constexpr bool has_values = Kind::numbers > 1;
  static constexpr int planes = Weighted + has_values;
  static constexpr int own_cells = 3;
  /// Other windows' samples go to spare cells, one for each thread of a warp so that none meet.
  static constexpr int spare_cells = 32;
  static constexpr int team_size = (device_register_cells<Kind> + spare_cells) / own_cells;
  using Part = BatchFor<For, 2 / planes>;
  static constexpr int tile = team_size * Part::size;

  struct Scratch {
    double sorted[planes][tile];
    /// Where the cell's entries start in `sorted`, above its count in the next tile.
    int counters[own_cells * team_size];
    int scan[team_size / 32];
  };

  Points points;
  Totals totals;
  Windows windows;
  int copies;  ///< of each cell, so that few cells still give every thread work
  const Coverage* surveyed;

  // Neighbouring cells are about equally full, so thread t owns the cells t + j * team_size.
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (surveyed != nullptr && !surveyed->declined) return;
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int rank = team.team_rank();
    int part = team.league_rank();
    const Cell first_cell = pop_digit(part, windows.count) * windows.size;
    const int distance = team.league_size() / windows.count * tile;
    for (int j = 0; j < own_cells; ++j) scratch.counters[j * team_size + rank] = 0;
    team.team_barrier();

    const Lookahead lookahead(points, rank, Part::size);
    typename Kind::Tally tallies[own_cells] = {};
    KARYON_NO_UNROLL
    for (int first = part * tile - head_start(points); first < points.places; first += distance) {
      // The team will have nothing else to do while it waits for the next tile.
      lookahead.fetch(first + distance);
      int bounds[own_cells + 1];
      sort(team, scratch, Part(points, first + rank * batch_packet, team_size * batch_packet),
           first_cell, bounds);
      KARYON_UNROLL
      for (int j = 0; j < own_cells; ++j) {
        const bool spare = static_cast<Cell>(j * team_size + rank) >= windows.size * copies;
        add_range(team, tallies[j], bounds[j], spare ? 0 : bounds[j + 1], [&](int i) {
          return Entry{Weighted ? scratch.sorted[0][i] : 1,
                       has_values ? scratch.sorted[planes - 1][i] : 0};
        });
      }
    }
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j) {
      const Cell cell = (j * team_size + rank) / copies;
      if (cell < windows.size && first_cell + cell < totals.kept)
        merge<Kind>(Merge::atomic_add, tallies[j], totals, 0, first_cell + cell);
    }
  }

  /// Sorts the tile's entries by the thread that owns their cell, and then by cell. Those of this
  /// thread's cell j end up in [bounds[j], bounds[j + 1]).
  KOKKOS_FORCEINLINE_FUNCTION void sort(const Team& team, Scratch& scratch, const Part& batch,
                                        Cell first_cell, int* bounds) const {
    const int rank = team.team_rank();
    const int own_copy = rank % copies;
    Cell cells[Part::size];
    int places[Part::size];
    find_cells<For>(points, batch, cells);
    KARYON_UNROLL
    for (int k = 0; k < Part::size; ++k) {
      const Cell cell = cells[k] - first_cell;
      cells[k] = cell < windows.size ? cell * copies + own_copy
                                     : windows.size * copies + rank % spare_cells;
      places[k] = scratch_add(scratch.counters + cells[k], 1) & 0xffff;
    }
    team.team_barrier();

    bounds[0] = 0;
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j)
      bounds[j + 1] = bounds[j] + (scratch.counters[j * team_size + rank] & 0xffff);
    const int before = team_sum_before<team_size>(team, bounds[own_cells], scratch.scan);
    KARYON_UNROLL
    for (int j = 0; j <= own_cells; ++j) {
      bounds[j] += before;
      if (j < own_cells) scratch.counters[j * team_size + rank] = bounds[j] << 16;
    }
    team.team_barrier();

    KARYON_UNROLL
    for (int k = 0; k < Part::size; ++k) places[k] += scratch.counters[cells[k]] >> 16;
    if constexpr (Weighted) {
      read_reals(batch, points.column[Operands::weights],
                 [&](int k, double weight) { scratch.sorted[0][places[k]] = weight; });
    }
    if constexpr (has_values) {
      read_any_type(batch, points.column[Operands::values], [&](int k, auto value) {
        scratch.sorted[planes - 1][places[k]] = static_cast<double>(value);
      });
    }
    team.team_barrier();
  }
};

template <class Kind, bool Weighted>
void launch_sorting(Executor exec, const Problem& problem, const Coverage* surveyed) {
  const Windows windows(problem.totals.kept, device_register_cells<Kind>);
  // Copies must repay the atomics that merge them.
  const int copies =
      std::clamp<int>(problem.points.size >> 16, 1, device_register_cells<Kind> / windows.size);
  with_specialisation<Specialisation::one_uniform_float, Specialisation::general>(
      problem.points, [&](auto kind) {
        using Functor = SumBySorting<Kind, Weighted, kind()>;
        const int teams = device_limits(exec).resident_teams(Functor::team_size, 2);
        const int parts = parts_for(teams, windows.count, problem.points.places, Functor::tile);
        for_each_team<Functor::team_size, 2>(
            exec, "karyon::histogram::sum_by_sorting",
            {Index{parts} * windows.count, Functor::team_size, sizeof(typename Functor::Scratch)},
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
