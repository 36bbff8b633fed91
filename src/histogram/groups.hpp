// The workspace of the two-level method. Its first level sorts each tile of samples by group, the
// high bits of the cell, and keeps only the low bits. Its second level counts one group at a time.
#pragma once

#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

template <class Kind>
struct Groups {
  /// A tile's keys fit in scratch beside a counter for each group.
  static constexpr int tile_size = 8192;
  /// A group's tallies fill 32 KiB.
  static constexpr int key_bits = Kind::weighted ? 11 : 13;
  static constexpr Cell group_cells = 1 << key_bits;
  static constexpr int max_groups = 2047;
  /// More cells than this take several sweeps over the samples.
  static constexpr Cell max_cells = max_groups * group_cells;
  /// A GPU may start its first tile up to three samples early, and moves keys eight at a time.
  static constexpr int early = 3;
  static constexpr int key_packet = 8;

  Cell first_cell;
  Cell cells;
  int groups;
  int tiles;
  std::uint16_t* keys;    ///< (tiles, tile_size)
  double* weights;        ///< the same, if weighted
  std::uint64_t* sizes;   ///< (groups): samples, above the number of tiles that hold any
  std::uint16_t* starts;  ///< (tiles, groups + 1): where each group begins in the tile

  Groups(std::byte* memory, Index samples, Cell first, Cell all_cells)
      : first_cell(first),
        cells(smaller(all_cells - first, max_cells)),
        groups(static_cast<int>(ceil_div(cells, group_cells))),
        tiles(static_cast<int>(ceil_div(samples + early, tile_size))),
        keys(reinterpret_cast<std::uint16_t*>(memory)),
        weights(reinterpret_cast<double*>(keys + places(samples))),
        sizes(reinterpret_cast<std::uint64_t*>(weights + (Kind::weighted ? places(samples) : 0))),
        starts(reinterpret_cast<std::uint16_t*>(sizes + groups)) {}

  static Index bytes(Index samples, Cell all_cells) {
    const Index most_groups = ceil_div(smaller(all_cells, max_cells), group_cells);
    return places(samples) * (Kind::weighted ? 10 : 2) + most_groups * 8 +
           ceil_div(samples + early, tile_size) * (most_groups + 1) * 2;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint16_t* starts_in(int tile) const {
    return starts + Index{tile} * (groups + 1);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cells_in(int group) const {
    const Cell rest = cells - group * group_cells;
    return rest < group_cells ? rest : group_cells;
  }

 private:
  static Index places(Index samples) { return round_up(samples + early, key_packet); }
};

}  // namespace karyon::detail::histogram_kernels
