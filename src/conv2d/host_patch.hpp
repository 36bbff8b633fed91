// A patch: a contiguous copy of the padded input under a block of outputs. Copying it settles
// boundaries, strides and layouts once; every term of a sum is then a fixed offset into it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "conv2d/problem.hpp"
#include "support/vector.hpp"

namespace karyon::detail::conv2d_kernels {

/// The shape of a patch: (channel, row, phase, column). A stride across splits each input row into
/// that many phases, so that consecutive outputs read consecutive cells.
struct PatchShape {
  Index output_rows;
  Index output_columns;
  Index channels;
  Index rows;
  Index phases;
  Index phase_size;

  template <class T>
  PatchShape(const Convolution<T>& problem, Index height, Index width)
      : output_rows(height),
        output_columns(width),
        channels(problem.group_channels()),
        rows((height - 1) * problem.rows.stride + (problem.rows.taps - 1) * problem.rows.dilation +
             1),
        phases(problem.columns.stride),
        phase_size(ceil_div(width, lanes<T>) * lanes<T> +
                   (problem.columns.taps - 1) * problem.columns.dilation / phases) {}

  [[nodiscard]] Index row_size() const { return phases * phase_size; }
  [[nodiscard]] Index size() const { return channels * rows * row_size(); }
  /// size(), for shapes where that could overflow.
  [[nodiscard]] double cells() const {
    return static_cast<double>(channels) * static_cast<double>(rows) *
           static_cast<double>(row_size());
  }
};

/// The largest patch, up to 32 rows of 384 outputs, that stays in the second-level cache.
template <class T>
PatchShape choose_patch(const Convolution<T>& problem) {
  constexpr double cached_cells = 192.0 * 1024 / sizeof(T);
  constexpr Index min_width = 6 * lanes<T>;
  PatchShape shape(problem, std::min<Index>(problem.output.extent[2], 32),
                   std::min<Index>(problem.output.extent[3], 384));
  while (shape.cells() > cached_cells && shape.output_rows > 4) {
    shape = PatchShape(problem, ceil_div(shape.output_rows, 2), shape.output_columns);
  }
  while (shape.cells() > cached_cells && shape.output_columns > min_width) {
    shape = PatchShape(problem, shape.output_rows,
                       ceil_div(shape.output_columns, 2 * min_width) * min_width);
  }
  return shape;
}

/// Where a patch lies.
struct Corner {
  Index n;
  Index group;
  Index p;
  Index q;
};

/// Copies `count` cells of a padded input row, from `position` on, a stride apart.
template <class T>
void copy_row(const T* row, Index step, const ImageAxis& columns, Index position, Index count,
              T* to) {
  const Index stride = columns.stride;
  const Index begin = std::clamp<Index>(ceil_div(-position, stride), 0, count);
  const Index end = std::clamp<Index>(ceil_div(columns.size - position, stride), begin, count);
  const auto copy_padding = [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) {
      const Index w = columns.source(position + i * stride);
      to[i] = w == ImageAxis::constant_cell ? 0 : row[w * step];
    }
  };
  copy_padding(0, begin);
  if (stride * step == 1 && begin < end) {
    std::copy(row + (position + begin), row + (position + end), to + begin);
  } else {
    for (Index i = begin; i < end; ++i) to[i] = row[(position + i * stride) * step];
  }
  copy_padding(end, count);
}

template <class T>
void copy_patch(const Convolution<T>& problem, const PatchShape& shape, Corner corner, T* to) {
  const Index top = problem.rows.position(corner.p, Index{0});
  const Index left = problem.columns.position(corner.q, Index{0});
  for (Index c = 0; c < shape.channels; ++c) {
    for (Index row = 0; row < shape.rows; ++row) {
      const Index h = problem.rows.source(top + row);
      for (Index phase = 0; phase < shape.phases; ++phase, to += shape.phase_size) {
        if (h == ImageAxis::constant_cell) {
          std::fill_n(to, shape.phase_size, 0);
        } else {
          copy_row(&problem.input(corner.n, corner.group * shape.channels + c, h, 0),
                   problem.input.stride[3], problem.columns, left + phase, shape.phase_size, to);
        }
      }
    }
  }
}

/// Each term's offset in a patch, in the order of the packed filter.
template <class T>
void list_offsets(const Convolution<T>& problem, const PatchShape& shape, std::int32_t* offsets) {
  for (Index c = 0; c < shape.channels; ++c) {
    for (Index s = 0; s < problem.columns.taps; ++s) {
      Index column = s * problem.columns.dilation;
      const Index phase = pop_digit(column, shape.phases);
      for (Index r = 0; r < problem.rows.taps; ++r) {
        const Index row = c * shape.rows + r * problem.rows.dilation;
        *offsets++ =
            static_cast<std::int32_t>(row * shape.row_size() + phase * shape.phase_size + column);
      }
    }
  }
}

}  // namespace karyon::detail::conv2d_kernels
