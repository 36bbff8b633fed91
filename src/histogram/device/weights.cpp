// Weights for few bins on a GPU. Scratch has no fast atomic for doubles, so each team sorts a
// tile's weights by cell with integer ones, and then each thread sums its own cells in its
// registers.
#include "histogram/device/batch.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

// A team of this size sorts as many weights as scratch holds, with eight on each thread.
constexpr int weights_team = 512;
constexpr int weights_tile = weights_team * Batch<>::size;
constexpr int own_cells = 3;
/// Other windows' samples go to spare cells, one for each thread of a warp so that none meet.
constexpr int spare_cells = 32;
static_assert(device_register_cells + spare_cells == own_cells * weights_team);

template <Specialisation For>
struct WeighInScratch {
  struct Scratch {
    double sorted[weights_tile];
    /// Where the cell's weights start in `sorted`, above its count in the next tile.
    int counters[own_cells * weights_team];
    int scan[weights_team / 32];
  };

  Points points;
  Totals<Weighing> totals;
  Windows windows;
  Merge how;

  // Neighbouring cells are about equally full, so thread t owns the cells t + j * weights_team.
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int rank = team.team_rank();
    int part = team.league_rank();
    const Cell first_cell = pop_digit(part, windows.count) * windows.size;
    const int distance = team.league_size() / windows.count * weights_tile;
    for (int j = 0; j < own_cells; ++j) scratch.counters[j * weights_team + rank] = 0;
    team.team_barrier();

    Tally<Weighing> tallies[own_cells] = {};
    KARYON_NO_UNROLL
    for (int first = part * weights_tile - head_start(points.column[0], 0); first < points.size;
         first += distance) {
      fetch_ahead(rank, first + distance);
      const Batch<> batch(0, first + rank * batch_packet, weights_tile / 2, points.size);
      int bounds[own_cells + 1];
      sort(team, scratch, batch, first_cell, bounds);
      KARYON_UNROLL
      for (int j = 0; j < own_cells; ++j) {
        const bool spare = static_cast<Cell>(j * weights_team + rank) >= windows.size;
        tallies[j] += sum_over_range<Tally<Weighing>>(
            team, bounds[j], spare ? 0 : bounds[j + 1],
            [&](int i) { return Tally<Weighing>::of(scratch.sorted[i]); });
      }
    }
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j) {
      const Cell cell = j * weights_team + rank;
      if (cell < windows.size && first_cell + cell < totals.cells) {
        merge(how, tallies[j], totals, 0, first_cell + cell);
      }
    }
  }

  /// Brings the next tile into the cache, as the team will have nothing else to do while it waits.
  KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead(int rank, int first) const {
    constexpr int line = 32;  // in floats
    constexpr int lines = weights_tile / line;
    const Index i = first + rank % lines * line;
    if (rank >= 2 * lines || i >= points.size) return;
    prefetch_line(address_of(rank < lines ? points.column[0] : points.weights, 0, i));
  }

  /// Sorts the tile's weights by the thread that owns their cell, and then by cell. Those of this
  /// thread's cell j end up in [bounds[j], bounds[j + 1]).
  KOKKOS_FORCEINLINE_FUNCTION void sort(const Team& team, Scratch& scratch, const Batch<>& batch,
                                        Cell first_cell, int* bounds) const {
    const int rank = team.team_rank();
    Cell cells[Batch<>::size];
    int arrivals[Batch<>::size];
    find_cells<For>(points, batch, cells);
    KARYON_UNROLL
    for (int k = 0; k < Batch<>::size; ++k) {
      cells[k] = smaller(cells[k] - first_cell, windows.size + rank % spare_cells);
      arrivals[k] = scratch_add(scratch.counters + cells[k], 1) & 0xffff;
    }
    team.team_barrier();

    bounds[0] = 0;
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j) {
      bounds[j + 1] = bounds[j] + (scratch.counters[j * weights_team + rank] & 0xffff);
    }
    const int before = team_sum_before<weights_team>(team, bounds[own_cells], scratch.scan);
    KARYON_UNROLL
    for (int j = 0; j <= own_cells; ++j) {
      bounds[j] += before;
      if (j < own_cells) scratch.counters[j * weights_team + rank] = bounds[j] << 16;
    }
    team.team_barrier();

    const auto put = [&](int k, double weight) {
      scratch.sorted[(scratch.counters[cells[k]] >> 16) + arrivals[k]] = weight;
    };
    if (points.weights.type == Column::Type::f32) {
      batch.read(typed<float>(points.weights), put);
    } else {
      batch.read(typed<double>(points.weights), put);
    }
    team.team_barrier();
  }
};

}  // namespace

void weigh_in_device_scratch(Executor exec, const Problem<Weighing>& problem) {
  const Windows windows(problem.totals.cells, device_register_cells);
  const int teams = device_limits(exec).resident_teams(weights_team, 2);
  const int parts = parts_for(teams, windows.count, problem.points.size, weights_tile);
  const Merge how = start_merging(exec, problem, parts > 1);
  with_specialisation(problem.points, [&](auto kind) {
    using Functor = WeighInScratch<kind()>;
    for_each_team<weights_team, 2>(
        exec, "karyon::histogram::weigh_in_scratch",
        {Index{parts} * windows.count, weights_team, sizeof(typename Functor::Scratch)},
        Functor{problem.points, problem.totals, windows, how});
  });
}

}  // namespace karyon::detail::histogram_kernels
