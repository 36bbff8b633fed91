// How a host thread reads samples and finds their cells.
#pragma once

#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// Small enough that a chunk's positions and cells stay in the first-level cache.
inline constexpr int chunk_size = 256;

/// The cells of up to `chunk_size` samples. It may write all `chunk_size` places.
void find_cells(const Points& points, Index row, Index first, int count, Cell* cells);

/// Asks the cache for contiguous samples. Hardware would do so only while they are being read.
KARYON_INLINE void prefetch(const Column& column, Index row, Index first, int count) {
  if (column.stride != 1 || first + count > column.size) return;
  const std::byte* start = address_of(column, row, first);
  for (int byte = 0; byte < count * column.element_bytes(); byte += 64)
    __builtin_prefetch(start + byte);
}

/// Calls `visit(first, count, cells)` for chunks that cover the samples [begin, end) of a row.
template <class Visit>
void for_each_chunk(const Points& points, Index row, Index begin, Index end, const Visit& visit) {
  alignas(64) Cell cells[chunk_size];
  for (Index first = begin; first < end; first += chunk_size) {
    const auto count = static_cast<int>(smaller<Index>(chunk_size, end - first));
    find_cells(points, row, first, count, cells);
    for (const Column& column : points.column) prefetch(column, row, first + 2 * chunk_size, count);
    prefetch(points.weights, row, first + 2 * chunk_size, count);
    visit(first, count, cells);
  }
}

}  // namespace karyon::detail::histogram_kernels
