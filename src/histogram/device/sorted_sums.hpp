// Sums in double for a team's window of cells. Scratch has no fast atomic for doubles, so the team
// sorts a tile's entries by cell with integer ones, and then each thread sums its own cells in its
// registers.
#pragma once

#include "histogram/device/batch.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

template <class Kind, bool Weighted>
class SortedSums {
  static constexpr bool has_values = Kind::numbers > 1;
  static constexpr int planes = Weighted + has_values;
  static constexpr int own_cells = 3;
  /// Other windows' samples go to spare cells, one for each thread of a warp so that none meet.
  static constexpr int spare_cells = 32;

 public:
  static constexpr int team_size = (device_register_cells<Kind> + spare_cells) / own_cells;
  static constexpr int own_samples = 2 * batch_packet / planes;
  static constexpr int tile = team_size * own_samples;

  struct Scratch {
    double sorted[planes][tile];
    /// Where the cell's entries start in `sorted`, above its count in the next tile.
    int counters[own_cells * team_size];
    int scan[team_size / 32];
  };

  /// There are `copies` of each cell, so that few cells still give every thread work.
  KOKKOS_FORCEINLINE_FUNCTION SortedSums(const Team& team, Scratch& scratch, Cell cells, int copies)
      : team_(team), scratch_(scratch), rank_(team.team_rank()), cells_(cells), copies_(copies) {
    for (int j = 0; j < own_cells; ++j) scratch.counters[owned(j)] = 0;
    team.team_barrier();
  }

  /// The whole team calls it, with cells that count from the window's first. `read(role, take)`
  /// calls `take(k, number)` with the weight or the value of each sample k.
  template <class Read>
  KOKKOS_FORCEINLINE_FUNCTION void add(Cell (&cells)[own_samples], const Read& read) {
    int places[own_samples];
    int bounds[own_cells + 1];
    sort(cells, places, bounds);
    const auto store_in = [&](int plane) {
      return [&, plane](int k, auto number) {
        scratch_.sorted[plane][places[k]] = static_cast<double>(number);
      };
    };
    if constexpr (Weighted) read(Operands::weights, store_in(0));
    if constexpr (has_values) read(Operands::values, store_in(planes - 1));
    team_.team_barrier();
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j) {
      const bool spare = owned(j) >= cells_ * copies_;
      add_range(team_, tallies_[j], bounds[j], spare ? 0 : bounds[j + 1], [&](int i) {
        return Entry{Weighted ? scratch_.sorted[0][i] : 1,
                     has_values ? scratch_.sorted[planes - 1][i] : 0};
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(const Totals& totals, Cell first_cell) const {
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j) {
      const Cell cell = owned(j) / copies_;
      if (cell < cells_ && first_cell + cell < totals.kept)
        merge<Kind>(Merge::atomic_add, tallies_[j], totals, 0, first_cell + cell);
    }
  }

 private:
  /// Neighbouring cells are about equally full, so they have different owners.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell owned(int j) const {
    return j * team_size + rank_;
  }

  /// Orders the tile by the thread that owns a sample's cell, and then by cell. The samples of this
  /// thread's cell j get the places in [bounds[j], bounds[j + 1]).
  KOKKOS_FORCEINLINE_FUNCTION void sort(Cell (&cells)[own_samples], int* places,
                                        int* bounds) const {
    const int own_copy = rank_ % copies_;
    KARYON_UNROLL
    for (int k = 0; k < own_samples; ++k) {
      cells[k] = cells[k] < cells_ ? cells[k] * copies_ + own_copy
                                   : cells_ * copies_ + rank_ % spare_cells;
    }
    if (all_equal(cells)) {  // which spares sorted samples from taking turns
      const int first = scratch_add(scratch_.counters + cells[0], own_samples) & 0xffff;
      KARYON_UNROLL
      for (int k = 0; k < own_samples; ++k) places[k] = first + k;
    } else {
      KARYON_UNROLL
      for (int k = 0; k < own_samples; ++k)
        places[k] = scratch_add(scratch_.counters + cells[k], 1) & 0xffff;
    }
    team_.team_barrier();

    bounds[0] = 0;
    KARYON_UNROLL
    for (int j = 0; j < own_cells; ++j)
      bounds[j + 1] = bounds[j] + (scratch_.counters[owned(j)] & 0xffff);
    const int before = team_sum_before<team_size>(team_, bounds[own_cells], scratch_.scan);
    KARYON_UNROLL
    for (int j = 0; j <= own_cells; ++j) {
      bounds[j] += before;
      if (j < own_cells) scratch_.counters[owned(j)] = bounds[j] << 16;
    }
    team_.team_barrier();

    KARYON_UNROLL
    for (int k = 0; k < own_samples; ++k) places[k] += scratch_.counters[cells[k]] >> 16;
  }

  const Team& team_;
  Scratch& scratch_;
  int rank_;
  Cell cells_;
  int copies_;
  typename Kind::Tally tallies_[own_cells] = {};
};

}  // namespace karyon::detail::histogram_kernels
