// How the threads of a team move a tile, one thread for each row or column.
#pragma once

#include "backend/teams.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

/// A tile in scratch. Its odd pitch serves threads along rows as well as along columns.
template <class T, int Side = tile_side>
using TileImage = T[Side][Side + 1];

/// Calls `visit(i, j, entry)` for this thread's entries, where neighbours lie side by side in
/// memory.
template <class Entry, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_tile(int rank, const MatrixAt<Entry>& memory, int rows,
                                                  int columns, const Visit& visit) {
  if (memory.lies_in_rows()) {
    Entry* entry = memory.data + rank * memory.column_stride;
    Index step = memory.row_stride;
    const int end = rank < columns ? rows : 0;
    KARYON_UNROLL_BY(8)
    for (int i = 0; i < end; ++i, entry += step += memory.triangle_stride) visit(i, rank, *entry);
  } else {
    Entry* entry = memory.data + rank * memory.row_stride;
    const int end = rank < rows ? columns : 0;
    KARYON_UNROLL_BY(8)
    for (int j = 0; j < end; ++j, entry += memory.column_stride) visit(rank, j, *entry);
  }
}

/// Asks the cache for a tile that will soon be read.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_tile(int rank, const MatrixAt<const T>& memory, int rows,
                                               int columns) {
  const bool by_rows = memory.lies_in_rows();
  const MatrixAt<const T> lines = by_rows ? memory : memory.transposed();
  const int length = by_rows ? columns : rows;
  if (rank >= (by_rows ? rows : columns)) return;
  constexpr int step = 128 / sizeof(T);
  KARYON_UNROLL
  for (int k = 0; k <= tile_side; k += step) {
    if (k < length + step - 1) prefetch_line(&lines(rank, smaller(k, length - 1)));
  }
}

}  // namespace karyon::detail::cholesky_kernels
