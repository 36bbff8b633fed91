// The workspace of the two-level method. Its first level sorts each tile of samples by group, the
// high bits of the cell, and keeps only the low bits. Its second level counts one group at a time.
#pragma once

#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

struct GroupShape {
  /// A tile's keys fit in scratch beside a counter for each group.
  static constexpr int tile_size = 8192;
  static constexpr int max_groups = 2047;
  /// A GPU may start its first tile up to three samples early, and moves keys eight at a time.
  static constexpr int early = 3;
  static constexpr int key_packet = 8;

  int key_bits;     ///< so many that a group's tallies fill 30 to 40 KiB
  int entry_bytes;  ///< what travels with each key

  static constexpr GroupShape for_counts() { return {13, 0}; }
  static constexpr GroupShape on_device(int bytes) {
    return bytes == 0 ? for_counts() : GroupShape{bytes == 4 ? 11 : 10, bytes};
  }
  static constexpr GroupShape on_host(int numbers) {
    return numbers == 0 ? for_counts() : GroupShape{numbers == 1 ? 11 : 9, 8 * numbers};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr Cell group_cells() const {
    return Cell{1} << key_bits;
  }
  /// More cells than this take several sweeps over the samples.
  [[nodiscard]] Cell max_cells() const { return max_groups * group_cells(); }

  [[nodiscard]] Index bytes(Index samples, Cell all_cells) const {
    const Index most_groups = ceil_div(smaller(all_cells, max_cells()), group_cells());
    return places_for(samples) * (2 + entry_bytes) + most_groups * 16 +
           ceil_div(samples + early, tile_size) * (most_groups + 1) * 2;
  }

  static Index places_for(Index samples) { return round_up(samples + early, key_packet); }
};

struct Groups : GroupShape {
  Cell first_cell;
  Cell cells;
  int groups;
  int tiles;
  Index places;
  std::uint16_t* keys;    ///< (tiles, tile_size)
  std::byte* entries;     ///< the same, in planes
  std::uint64_t* sizes;   ///< (groups): samples, above the number of tiles that hold any
  int* tile_spans;        ///< (groups, 2): the first and the last of those tiles
  std::uint16_t* starts;  ///< (tiles, groups + 1): where each group begins in the tile

  Groups(GroupShape shape, std::byte* memory, Index samples, Cell first, Cell all_cells)
      : GroupShape(shape),
        first_cell(first),
        cells(smaller(all_cells - first, max_cells())),
        groups(static_cast<int>(ceil_div(cells, group_cells()))),
        tiles(static_cast<int>(ceil_div(samples + early, tile_size))),
        places(places_for(samples)),
        keys(reinterpret_cast<std::uint16_t*>(memory)),
        entries(reinterpret_cast<std::byte*>(keys + places)),
        sizes(reinterpret_cast<std::uint64_t*>(entries + places * entry_bytes)),
        tile_spans(reinterpret_cast<int*>(sizes + groups)),
        starts(reinterpret_cast<std::uint16_t*>(tile_spans + Index{2} * groups)) {}

  template <class Word>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word* entry_plane(int plane) const {
    return reinterpret_cast<Word*>(entries) + plane * places;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint16_t* starts_in(int tile) const {
    return starts + Index{tile} * (groups + 1);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cells_in(int group) const {
    return smaller(cells - group * group_cells(), group_cells());
  }
};

}  // namespace karyon::detail::histogram_kernels
