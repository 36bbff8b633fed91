// How a host thread reads samples and finds their cells.
#pragma once

#include <karyon/histogram/detail/calls.hpp>

#include "histogram/host/bins.hpp"

namespace karyon::detail::histogram_kernels {

/// Samples that are binned. Those that are masked have the cell nowhere().
struct Chunk {
  int count;
  Cell* cells;
  const double* weights;
  const double* values;

  template <class Kind>
  [[nodiscard]] KARYON_INLINE Entry entry(int i) const {
    return {Kind::numbers > 0 ? weights[i] : 1, Kind::numbers > 1 ? values[i] : 0};
  }
};

/// The cells of up to `chunk_size` samples. These may write all `chunk_size` places.
void find_cells(const Points& points, Index row, Index first, int count, Cell* cells);
void find_cells(const Grid& grid, SampleBuffer& buffer, int count, Cell* cells);

/// The weights or the values as doubles: where they lie, or else in `room`. Absent ones are 1.
const double* read_numbers(const Points& points, Operands::Role role, Index first, int count,
                           double* room);

/// Asks the cache for samples that will soon be read. Hardware would do so only while they are.
void prefetch(const Points& points, Index row, Index first, int count);

/// Calls `visit(chunk)` for chunks that cover the samples [begin, end) of a row.
template <class Kind, class Visit>
void for_each_chunk(const Points& points, Index row, Index begin, Index end, const Visit& visit) {
  alignas(64) Cell cells[chunk_size];
  alignas(64) double room[Kind::numbers * chunk_size + 1];
  for (Index first = begin; first < end; first += chunk_size) {
    Chunk chunk{static_cast<int>(smaller<Index>(chunk_size, end - first)), cells, nullptr, nullptr};
    find_cells(points, row, first, chunk.count, cells);
    if constexpr (Kind::numbers > 0)
      chunk.weights = read_numbers(points, Operands::weights, first, chunk.count, room);
    if constexpr (Kind::numbers > 1)
      chunk.values = read_numbers(points, Operands::values, first, chunk.count, room + chunk_size);
    prefetch(points, row, first + 2 * chunk_size, chunk.count);
    visit(chunk);
  }
}

}  // namespace karyon::detail::histogram_kernels
