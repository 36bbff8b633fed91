// Where a histogram's cells lie in memory.
#pragma once

#include <Kokkos_Atomic.hpp>
#include <karyon/detail/strided.hpp>
#include <karyon/histogram/detail/grid.hpp>

namespace karyon::detail {

/// Each cell has a word in each of a few planes, and all words are 0 at first.
struct Totals {
  static constexpr int max_planes = 2;

  /// The planes that Views show. Only a one-shot call's counts can be other than contiguous.
  void* cells[max_planes];
  void* rest[max_planes];  ///< from `cell_count` on
  std::uint64_t* hidden;   ///< the other planes
  Index hidden_pitch;
  Cell cell_count;
  Cell kept;  ///< kernels drop the cells from here on

  Index row_stride = 0;
  bool evenly_spaced = true;  ///< then only the last stride counts
  Cell extent[3] = {1, 1, 1};
  Index stride[3] = {0, 0, 1};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t& count(Index row, Cell cell) const {
    if (cell >= cell_count) return static_cast<std::uint64_t*>(rest[0])[cell - cell_count];
    auto* const counts = static_cast<std::uint64_t*>(cells[0]) + row * row_stride;
    if (evenly_spaced) return counts[cell * stride[2]];
    const Cell line = cell / extent[2];
    return counts[line / extent[1] * stride[0] + line % extent[1] * stride[1] +
                  cell % extent[2] * stride[2]];
  }

  template <class Total = double>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Total& shown(int plane, Cell cell) const {
    return cell < cell_count ? static_cast<Total*>(cells[plane])[cell]
                             : static_cast<Total*>(rest[plane])[cell - cell_count];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* hidden_word(int plane, Cell cell) const {
    return hidden + plane * hidden_pitch + cell;
  }
};

/// What a sample brings besides its coordinates.
struct Entry {
  double weight = 1;
  double value = 0;
};

template <bool Atomic, class T>
KOKKOS_FORCEINLINE_FUNCTION void add_to(T& total, std::type_identity_t<T> addend) {
  if constexpr (Atomic) Kokkos::atomic_add(&total, addend);
  if constexpr (!Atomic) total += addend;
}

}  // namespace karyon::detail
