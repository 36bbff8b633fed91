// The GPU histogram in which each team keeps a table in scratch.
#pragma once

#include "histogram/device/cells.hpp"
#include "histogram/device/window.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

template <class Table, Specialisation For>
struct FillTables {
  using Weight = typename Table::Weight;
  using Part = BatchFor<For>;

  Points points;
  Totals totals;
  const Coverage* surveyed;
  Coverage whole;  ///< in the absence of a survey
  Cell slots;
  Spilling spilling;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Coverage coverage = surveyed != nullptr ? *surveyed : whole;
    if (coverage.declined) return;
    const int rank = team.team_rank();
    const int turn = team.team_size() * Part::size;

    const int parts = larger(team.league_size() / coverage.windows, 1);
    KARYON_NO_UNROLL
    for (int task = team.league_rank(); task < parts * coverage.windows;
         task += team.league_size()) {
      const Table table(team_scratch<std::uint32_t>(team), coverage, task % coverage.windows,
                        slots + TableTeams::slot_block, totals, spilling);
      table.clear(rank, team.team_size());
      plain_barrier(team);
      KARYON_NO_UNROLL
      for (int first = task / coverage.windows * turn - head_start(points); first < points.places;
           first += parts * turn) {
        add_batch(table, rank, Part(points, first + rank * batch_packet, turn / 2));
      }
      plain_barrier(team);
      table.deliver(rank, team.team_size());
      plain_barrier(team);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_batch(const Table& table, int rank,
                                             const Part& batch) const {
    Cell cells[Part::size];
    if constexpr (std::is_void_v<Weight>) {
      find_cells<For>(points, batch, cells);

      table.add(rank, cells);
    } else {
      // Floats leave the registers to be on their way while the cells are found.
      constexpr bool early = sizeof(Weight) == 4 && For != Specialisation::general;
      Weight weights[Part::size];
      if constexpr (!early) find_cells<For>(points, batch, cells);
      batch.template read<Weight>(points.column[Operands::weights],
                                  [&](int k, Weight weight) { weights[k] = weight; });
      if constexpr (early) find_cells<For>(points, batch, cells);

      table.add(rank, cells, weights);
    }
  }
};

template <class Table, Specialisation... Special>
void fill_tables(Executor exec, const char* label, const Problem& problem, const Coverage* surveyed,
                 Spilling spilling) {
  const Points& points = problem.points;
  const TableTeams teams(device_limits(exec), weight_bytes(points));
  const Cell kept = problem.totals.kept;
  const Coverage whole = Coverage::of(0, kept, kept, teams.slots);
  // A team must repay the clearing and merging of its table.
  const Index repaid = larger<Index>(points.places / larger<Index>(whole.window_cells, 2048), 1);
  const LaunchShape shape{smaller<Index>(repaid * whole.windows, teams.at_once), teams.size,
                          teams.bytes};
  with_specialisation<Special..., Specialisation::general>(points, [&](auto kind) {
    for_each_team<1024, 1>(
        exec, label, shape,
        FillTables<Table, kind()>{points, problem.totals, surveyed, whole, teams.slots, spilling});
  });
}

}  // namespace karyon::detail::histogram_kernels
