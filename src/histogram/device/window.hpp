// The cells that one team's table holds, and the slots that they have in it.
#pragma once

#include "backend/divergence.hpp"
#include "backend/teams.hpp"
#include "histogram/coverage.hpp"

namespace karyon::detail::histogram_kernels {

/// A table with room to spare has several copies of each entry, so that the threads of a warp
/// seldom meet at one.
struct Window {
  Cell first;
  Cell cells;
  int bands;
  Cell entries;  ///< for each cell and band, and a spare one for each lane, in whole blocks
  int copies = 1;
  Cell covered_first;
  Cell covered_cells;
  Cell spills_below;  ///< of the teams that read the same samples, only one spills any

  KOKKOS_FORCEINLINE_FUNCTION Window(const Coverage& coverage, int number, Cell slots, Cell kept)
      : first(smaller(coverage.first_cell + number * coverage.window_cells, kept)),
        cells(smaller(coverage.window_cells, kept - first)),
        bands(coverage.bands),
        entries(round_up(coverage.window_cells * bands, TableTeams::slot_block) +
                TableTeams::slot_block),
        covered_first(coverage.first_cell),
        covered_cells(smaller(coverage.windows * coverage.window_cells, kept - covered_first)),
        spills_below(number == 0 ? kept : 0) {
    while (copies < 32 && 2 * copies * entries <= slots) copies *= 2;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell slots() const { return entries * copies; }

  /// A bit for each sample that no window holds, and that this team must add to the totals.
  template <int Size>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t spills(const Cell (&of)[Size]) const {
    Cell farthest = 0;
    KARYON_UNROLL
    for (const Cell cell : of) farthest = larger(farthest, cell - covered_first);
    std::uint32_t bits = 0;
    if (farthest < covered_cells || spills_below == 0) return bits;
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      if ((of[k] - covered_first >= covered_cells) & (of[k] < spills_below)) bits |= 1U << k;
    }
    return bits;
  }

  /// Entries that are a multiple of 32 apart, as along a second axis, would share a bank. This
  /// exchange is its own inverse while the bits that choose it stay as they are.
  KOKKOS_FORCEINLINE_FUNCTION static Cell shuffled(Cell entry) {
    return entry ^ entry / TableTeams::slot_block % TableTeams::slot_block;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell slot_of(Cell entry, int rank) const {
    return shuffled(entry) * copies + (rank & (copies - 1));
  }

  /// What a table does not take goes to this entry or one just below it, which is cheaper than a
  /// branch.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell spare_entry(int rank) const {
    return cells * bands + rank % TableTeams::slot_block;
  }
};

}  // namespace karyon::detail::histogram_kernels
