// What the kernels share whose teams sweep through the planes of one channel, with a tile of each.
// A `Tile` has `rows` by `columns` outputs. Its cells lie in scratch in rows of `pitch`, and a
// stage has `staged_planes` planes of `plane_cells` each.
#pragma once

#include "backend/teams.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// A team's first output, and the planes of the padded input that it reads.
struct SweepPlace {
  int n;
  int c;
  int z;
  int p;
  int q;
  int front;
  int planes;
};

template <class Tile>
class SweepGrid {
 public:
  SweepGrid(const ConvExtents& outputs, Index taps, Index resident_teams)
      : across_(static_cast<int>(ceil_div(outputs[4], Tile::columns))),
        down_(static_cast<int>(ceil_div(outputs[3], Tile::rows))),
        channels_(static_cast<int>(outputs[1])),
        tiles_(outputs[0] * outputs[1] * down_.value() * across_.value()),
        segment_planes_(static_cast<int>(planes_of_segment(outputs[2], taps, resident_teams))),
        segments_(static_cast<int>(ceil_div(outputs[2], segment_planes_))) {}

  [[nodiscard]] Index teams() const { return tiles_ * segments_.value(); }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SweepPlace place(const Images<T>& images,
                                                             int rank) const {
    SweepPlace own{};
    own.q = across_.pop_digit(rank) * Tile::columns;
    own.p = down_.pop_digit(rank) * Tile::rows;
    own.z = segments_.pop_digit(rank) * segment_planes_;
    own.c = channels_.pop_digit(rank);
    own.n = rank;
    own.front = images.planes.position(own.z, 0);
    own.planes = smaller(segment_planes_, static_cast<int>(images.output.extent[2]) - own.z) +
                 static_cast<int>(images.planes.taps) - 1;
    return own;
  }

 private:
  /// Each segment reads the planes of its first window again, but there must be enough to fill the
  /// GPU. In long ones, neighbouring teams drift apart, and the cache then loses what they share.
  [[nodiscard]] Index planes_of_segment(Index planes, Index taps, Index resident_teams) const {
    const auto turns = [&](Index length) {
      return ceil_div(tiles_ * ceil_div(planes, length), resident_teams) * (length + taps + 8);
    };
    const Index least = ceil_div(planes, larger<Index>(taps * taps * taps, 24));
    Index best = ceil_div(planes, least);
    const Index most = smaller(planes, least + 4 * resident_teams / tiles_);
    for (Index segments = least + 1; segments <= most; segments += 1 + segments / 32) {
      if (turns(ceil_div(planes, segments)) < turns(best)) best = ceil_div(planes, segments);
    }
    return best;
  }

  Divisor across_;
  Divisor down_;
  Divisor channels_;
  Index tiles_;
  int segment_planes_;
  Divisor segments_;
};

/// Copies a thread's cells to one of two stages, with the boundaries of rows and columns settled
/// once.
template <class T, class Tile>
class PlaneReader {
 public:
  /// The cells of the constant are written here, to both stages.
  KOKKOS_FORCEINLINE_FUNCTION PlaneReader(const Images<T>& images, const SweepPlace& own,
                                          int thread, T* stages)
      : images_(images), field_(&images.input(own.n, own.c, 0, 0, 0)), stages_(stages + thread) {
    const auto cells = [&](int along, int first, int most) {
      return smaller(most, static_cast<int>(images.output.extent[2 + along]) - first) +
             static_cast<int>(images.axis(along).taps) - 1;
    };
    const int rows = cells(1, own.p, Tile::rows);
    const int columns = cells(2, own.q, Tile::columns);
    KARYON_UNROLL
    for (int copy = 0; copy < copies; ++copy) {
      const int row = (copy * Tile::team_size + thread) / Tile::pitch;
      const int column = (copy * Tile::team_size + thread) % Tile::pitch;
      offsets_[copy] = not_copied;
      if (row >= rows || column >= columns) continue;
      const int h = images.rows.source(images.rows.position(own.p, row));
      const int w = images.columns.source(images.columns.position(own.q, column));
      if (smaller(h, w) != ImageAxis::constant_cell) {
        offsets_[copy] = static_cast<int>(h * images.input.stride[3] + w * images.input.stride[4]);
        continue;
      }
      KARYON_NO_UNROLL
      for (int plane = 0; plane < 2 * Tile::staged_planes; ++plane)
        stages_[plane * Tile::plane_cells + copy * Tile::team_size] = images.fill;
    }
  }

  /// Starts to copy the planes from `front` on.
  KOKKOS_FORCEINLINE_FUNCTION void copy_planes(int front, int stage) const {
    T* const to = stages_ + stage * Tile::staged_planes * Tile::plane_cells;
    const Index stride = images_.input.stride[2];
    if (front >= 0 && front + Tile::staged_planes <= images_.planes.size) {
      const T* const first = settled(field_ + front * stride);
      KARYON_UNROLL
      for (int copy = 0; copy < copies; ++copy) {
        if (offsets_[copy] == not_copied) continue;
        const T* from = first + offsets_[copy];
        KARYON_UNROLL
        for (int plane = 0; plane < Tile::staged_planes; ++plane, from += stride)
          copy_to_scratch<true>(to + plane * Tile::plane_cells + copy * Tile::team_size, from);
      }
      return;
    }
    KARYON_NO_UNROLL
    for (int plane = 0; plane < Tile::staged_planes; ++plane) {
      const int d = images_.planes.source(front + plane);
      KARYON_UNROLL
      for (int copy = 0; copy < copies; ++copy) {
        if (offsets_[copy] == not_copied) continue;
        T* const cell = to + plane * Tile::plane_cells + copy * Tile::team_size;
        if (d == ImageAxis::constant_cell) {
          *cell = images_.fill;
        } else {
          copy_to_scratch<true>(cell, field_ + d * stride + offsets_[copy]);
        }
      }
    }
  }

 private:
  static constexpr int copies = ceil_div(Tile::plane_cells, Tile::team_size);
  /// A cell that holds the constant, or that no output needs.
  static constexpr int not_copied = -1;

  const Images<T>& images_;
  const T* field_;
  T* stages_;
  int offsets_[copies];
};

/// A thread's outputs, down one column of each plane in turn.
template <class T, class Tile>
class PlaneWriter {
 public:
  KOKKOS_FORCEINLINE_FUNCTION PlaneWriter(const Images<T>& images, const SweepPlace& own,
                                          unsigned thread)
      : row(static_cast<int>(thread / Tile::columns) * Tile::own_rows),
        column(static_cast<int>(thread % Tile::columns)),
        images_(images),
        rows_(own.q + column < images.output.extent[4]
                  ? static_cast<int>(images.output.extent[3]) - own.p - row
                  : 0),
        to_(&images.output(own.n, own.c, own.z, own.p, own.q) + row * images.output.stride[3] +
            column * images.output.stride[4]) {}

  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION void write_next(T bias, const Sum& sum) {
    images_.template finish_all<Tile::own_rows>(
        rows_, bias, sum, [&](int i) -> T& { return to_[i * images_.output.stride[3]]; });
    to_ += images_.output.stride[2];
  }

  const int row;  ///< in the tile
  const int column;

 private:
  const Images<T>& images_;
  int rows_;
  T* to_;
};

}  // namespace karyon::detail::conv2d_kernels
