// From channels that share lines of memory to a row for each, reading every line once.
#pragma once

#include "backend/vector.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// Whether so many channels are best moved cell by cell, and not row by row.
template <class T>
bool channels_share_lines(const Strided<T, 5>& images, Index channels) {
  return channels >= 8 && images.stride[1] < images.stride[4];
}

template <class T>
struct ChannelCopy {
  Index channels;
  Index from_apart;  ///< the channels of a cell
  Index to_apart;    ///< their rows
  Index cell_step;   ///< from most cells to the next
  T fill = 0;

  /// `cell_of(i)` is the first channel of cell i, or null for the fill value.
  template <class CellOf>
  void operator()(Index count, const CellOf& cell_of, T* to) const {
    for (Index first = 0; first < count; first += lanes<T>) {
      const auto used = static_cast<int>(smaller<Index>(count - first, lanes<T>));
      const T* cells[lanes<T>] = {};
      for (int i = 0; i < used; ++i) {
        cells[i] = cell_of(first + i);
        // One cell's channels are too many for the core to reach the next cell's miss by itself.
        for (const Index c : {Index{0}, channels / 2, channels - 1})
          prefetch_ahead(cells[i], 16 * cell_step + c * from_apart);
      }
      if (from_apart == 1 && 4 * used > lanes<T>) {
        copy_squares(cells, used, to + first);
      } else {
        for (int i = 0; i < used; ++i) copy_cell(cells[i], to + first + i);
      }
    }
  }

 private:
  void copy_squares(const T* const (&cells)[lanes<T>], int used, T* to) const {
    const ChannelCopy own = *this;  // which no store can change
    for (Index c = 0; c < own.channels; c += lanes<T>) {
      const auto left = static_cast<int>(smaller<Index>(own.channels - c, lanes<T>));
      Vector<T> square[lanes<T>];
      KARYON_UNROLL
      for (int i = 0; i < lanes<T>; ++i)
        square[i] = cells[i] == nullptr ? broadcast(own.fill) : load_first(cells[i] + c, left);
      transpose<T>(square);
      KARYON_UNROLL
      for (int k = 0; k < lanes<T>; ++k) {
        if (k < left) store_first(to + (c + k) * own.to_apart, used, square[k]);
      }
    }
  }

  KARYON_INLINE void copy_cell(const T* cell, T* to) const {
    const T* const from = cell == nullptr ? &fill : cell;
    const Index apart = cell == nullptr ? 0 : from_apart;
    KARYON_UNROLL_BY(4)
    for (Index c = 0; c < channels; ++c) to[c * to_apart] = from[c * apart];
  }
};

}  // namespace karyon::detail::conv2d_kernels
