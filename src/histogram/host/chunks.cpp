#include "histogram/host/chunks.hpp"

#include <algorithm>

namespace karyon::detail::histogram_kernels {

namespace {

/// find_bins reads and writes whole blocks of this many.
constexpr int block_size = 16;

/// Some samples that follow each other in C order, of any column.
struct Excerpt {
  const Points& points;
  Points::Position start;
  int count;

  /// Where the samples lie, if they are contiguous.
  template <class T>
  [[nodiscard]] const T* in_place(const Column& column) const {
    if (column.stride[Column::last] != 1 || start.index[Column::last] + count > points.line())
      return nullptr;
    return static_cast<const T*>(column.data) + offset_of(column, start.index);
  }

  /// Calls `visit(done, run, offset)` for each line, or for each plane where its lines are
  /// `joined`.
  template <class Visit>
  KARYON_INLINE void for_each_run(const Column& column, bool joined, const Visit& visit) const {
    const Index line = points.line();
    const Index lines = points.extent(2);
    Points::Position at = start;
    auto& [plane_high, plane_low, row, along] = at.index;
    Index offset = offset_of(column, at.index);
    for (int done = 0; done < count;) {
      const auto run =
          static_cast<int>(smaller<Index>(count - done, (joined ? lines - row : 1) * line - along));
      visit(done, run, offset);
      done += run;
      offset += column.stride[2] - along * column.stride[Column::last];
      along = 0;
      if (!joined && ++row < lines) continue;
      row = 0;
      if (++plane_low == points.extent(1)) {
        plane_low = 0;
        ++plane_high;
      }
      offset = offset_of(column, at.index);
    }
  }

  /// Sets to[i] to `convert` of sample i.
  template <class T, class To, class Convert>
  KARYON_INLINE void copy(const Column& column, To* __restrict to, const Convert& convert) const {
    const Index stride = column.stride[Column::last];
    for_each_run(column, column.stride[2] == points.line() * stride,
                 [&](int done, int run, Index offset) {
                   const T* from = static_cast<const T*>(column.data) + offset;
                   To* __restrict const next = to + done;
                   if (stride == 1) {
                     for (int i = 0; i < run; ++i) next[i] = convert(from[i]);
                   } else if (stride == 0) {
                     std::fill_n(next, run, convert(*from));
                   } else {
                     for (int i = 0; i < run; ++i) next[i] = convert(from[i * stride]);
                   }
                 });
  }

  template <class T, class To>
  KARYON_INLINE void copy(const Column& column, To* to) const {
    copy<T>(column, to, [](T sample) { return static_cast<To>(sample); });
  }
};

template <class T>
void fill_last_block(T* positions, int count) {
  std::fill(positions + count, positions + round_up(count, block_size), T{0});
}

void wrap_and_find_bins(const Binning& axis, BinCodes codes, double* positions, int count,
                        Cell* bins) {
  fill_last_block(positions, count);
  if (axis.period != 0) wrap(axis, positions, count);
  find_bins(axis, codes, positions, count, bins);
}

template <class T>
void find_bins_of(const Excerpt& samples, int d, BinCodes codes, Cell* bins) {
  const Binning& axis = samples.points.grid.axis[d];
  const Column& column = samples.points.column[d];
  if (const Cell* table = samples.points.bins_of_bytes(d); sizeof(T) == 1 && table != nullptr) {
    samples.copy<std::uint8_t>(column, bins);
    fill_last_block(bins, samples.count);
    return look_up_bins(table, axis.bins, codes, samples.count, bins);
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (axis.origin == 0 && axis.period == 0) {
      const T* positions = samples.in_place<T>(column);
      if (positions != nullptr && samples.count % block_size == 0)
        return find_bins(axis, codes, positions, samples.count, bins);
      alignas(64) T copied[chunk_size];
      samples.copy<T>(column, copied);
      fill_last_block(copied, samples.count);
      return find_bins(axis, codes, copied, samples.count, bins);
    }
  }
  alignas(64) double positions[chunk_size];
  samples.copy<T>(column, positions, [axis](T sample) { return axis.position(sample); });
  wrap_and_find_bins(axis, codes, positions, samples.count, bins);
}

/// Grid::refine for a chunk, where `bins_on(d, codes, bins)` finds the bins on axis d.
template <class BinsOn>
KARYON_INLINE void join_axes(const Grid& grid, int count, Cell* cells, const BinsOn& bins_on) {
  const Cell margin = grid.margin;
  if (grid.rank == 1) {
    return bins_on(0,
                   BinCodes{margin,
                            {grid.only_cell(Grid::below), grid.only_cell(Grid::above),
                             grid.only_cell(Grid::nan)}},
                   cells);
  }
  alignas(64) Cell codes[chunk_size];
  alignas(64) std::uint32_t misses[chunk_size];
  const int blocked = round_up(count, block_size);
  std::fill_n(cells, blocked, 0);
  std::fill_n(misses, blocked, 0);
  for (int d = 0; d < grid.rank; ++d) {
    const Cell above = grid.axis[d].bins + 1;
    const Cell extent = grid.extent(d);
    const std::uint32_t bit = 1U << Grid::sides * d;
    bins_on(d, BinCodes{1, {0, above, above + 1}}, codes);
    for (int i = 0; i < blocked; ++i) {
      const Cell code = codes[i];
      cells[i] = cells[i] * extent + code - 1 + margin;
      misses[i] |= (code == 0 ? bit << Grid::below : 0) | (code == above ? bit << Grid::above : 0) |
                   (code > above ? bit << Grid::nan : 0);
    }
  }
  std::uint32_t all_misses = 0;
  for (int i = 0; i < blocked; ++i) all_misses |= misses[i];
  if ((all_misses & grid.stray_misses()) == 0) return;
  for (int i = 0; i < count; ++i) cells[i] = grid.cell_at({cells[i], misses[i]});
}

void read_binned(const Excerpt& samples, Cell* cells) {
  const Points& points = samples.points;
  const Cell strays_end = points.grid.size();
  samples.copy<Cell>(points.column[0], cells, [=](Cell cell) { return smaller(cell, strays_end); });
  if (points.variations == 1) return;
  alignas(64) Cell numbers[chunk_size];
  samples.copy<Cell>(points.column[1], numbers);
  const Cell variations = points.variations;
  const Cell nowhere = points.nowhere();
  for (int i = 0; i < samples.count; ++i)
    cells[i] = smaller(cells[i] * variations + numbers[i], nowhere);
}

}  // namespace

void find_cells(const Points& points, Index row, Index first, int count, Cell* cells) {
  const Excerpt samples{points, points.position_of(row, static_cast<int>(first)), count};
  if (points.variations > 0) return read_binned(samples, cells);
  join_axes(points.grid, count, cells, [&](int d, BinCodes codes, Cell* bins) {
    with_type(points.column[d], [&]<class T>(const Strided<const T, 2>& /*typed*/) {
      find_bins_of<T>(samples, d, codes, bins);
    });
  });
  if (const Column& mask = points.column[Operands::mask]; mask.is_given()) {
    alignas(64) Cell kept[chunk_size];
    samples.copy<std::uint8_t>(mask, kept);
    const Cell nowhere = points.nowhere();
    for (int i = 0; i < count; ++i) cells[i] = kept[i] != 0 ? cells[i] : nowhere;
  }
}

void find_cells(const Grid& grid, SampleBuffer& buffer, int count, Cell* cells) {
  join_axes(grid, count, cells, [&](int d, BinCodes codes, Cell* bins) {
    wrap_and_find_bins(grid.axis[d], codes, buffer.positions[d], count, bins);
  });
}

const double* read_numbers(const Points& points, Operands::Role role, Index first, int count,
                           double* room) {
  const Column& column = points.column[role];
  const Excerpt samples{points, points.position_of(0, static_cast<int>(first)), count};
  if (!column.is_given()) {
    std::fill_n(room, count, 1);
    return room;
  }
  if (column.type == Column::Type::f64) {
    if (const auto* numbers = samples.in_place<double>(column)) return numbers;
  }
  with_type(column,
            [&]<class T>(const Strided<const T, 2>& /*typed*/) { samples.copy<T>(column, room); });
  return room;
}

void prefetch(const Points& points, Index row, Index first, int count) {
  if (first + count > points.size) return;
  const Points::Position at = points.position_of(row, static_cast<int>(first));
  for (const Column& column : points.column) {
    if (!column.is_given() || column.stride[Column::last] != 1) continue;
    const std::byte* start = address_of(column, offset_of(column, at.index));
    for (int byte = 0; byte < count * column.element_bytes(); byte += 64)
      __builtin_prefetch(start + byte);
  }
}

}  // namespace karyon::detail::histogram_kernels
