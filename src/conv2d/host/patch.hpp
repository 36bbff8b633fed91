// A patch: a contiguous copy of the padded input under a block of outputs. Copying it settles
// boundaries, strides and layouts once. Each term of a sum is then a fixed offset from its output's
// place, even from one row to the next.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/vector.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// An axis is cut into phases, each of cells that lie a stride apart, so that consecutive outputs
/// read consecutive cells. Taps share the phases, unless they lie so far apart that one for each
/// takes less.
struct PatchAxis {
  Index outputs;
  Index phases;
  Index phase_step = 1;  ///< in the input
  Index length;          ///< of a phase
  bool phase_for_each_tap;

  PatchAxis(const ImageAxis& axis, Index count)
      : outputs(count),
        phases(std::min<Index>(axis.stride, axis.reach())),
        length(count + (axis.reach() - 1) / axis.stride),
        phase_for_each_tap(axis.taps * count < phases * length) {
    if (!phase_for_each_tap) return;
    phases = axis.taps;
    phase_step = axis.dilation;
    length = count;
  }

  /// A tap's phase, and its cell there for the first output.
  [[nodiscard]] std::pair<Index, Index> place_of(const ImageAxis& axis, Index tap) const {
    if (phase_for_each_tap) return {tap, 0};
    return {tap * axis.dilation % axis.stride, tap * axis.dilation / axis.stride};
  }
};

/// A patch is (channel, phase down, phase across, row, column).
struct PatchShape {
  PatchAxis rows;
  PatchAxis columns;

  [[nodiscard]] Index pitch() const { return columns.length; }
  [[nodiscard]] Index phase_size() const { return rows.length * pitch(); }
  [[nodiscard]] Index channel_size() const { return rows.phases * columns.phases * phase_size(); }
};

/// Where a block of outputs begins.
struct Corner {
  Index n;
  Index group;
  Index k;  ///< within the group
  Index p;
  Index q;
};

/// Copies one phase of padded input rows. It may write up to a vector past the end of each.
template <class T>
class RowCopier {
 public:
  RowCopier(const Convolution<T>& problem, Index position, Index count)
      : problem_(problem), position_(position), count_(count) {
    const ImageAxis& columns = problem.columns;
    begin_ = std::clamp<Index>(ceil_div(-position, columns.stride), 0, count);
    end_ = std::clamp<Index>(ceil_div(columns.size - position, columns.stride), begin_, count);
  }

  void copy(const T* row, T* to) const {
    const ImageAxis& columns = problem_.columns;
    const Index step = problem_.input.stride[3];
    const auto copy_padding = [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        const Index w = columns.source(position_ + i * columns.stride);
        to[i] = w == ImageAxis::constant_cell ? problem_.fill : row[w * step];
      }
    };
    copy_padding(0, begin_);
    if (columns.stride * step == 1) {
      for (Index i = begin_; i < end_; i += lanes<T>)
        store(to + i, load_first(row + (position_ + i), static_cast<int>(end_ - i)));
    } else {
      for (Index i = begin_; i < end_; ++i) to[i] = row[(position_ + i * columns.stride) * step];
    }
    copy_padding(end_, count_);
  }

 private:
  const Convolution<T>& problem_;
  Index position_;
  Index count_;
  Index begin_;  ///< of the cells inside the input
  Index end_;
};

/// Copies `channels` channels of a group, from `first_channel` on.
template <class T>
void copy_patch(const Convolution<T>& problem, const PatchShape& shape, Corner corner,
                Index first_channel, Index channels, T* to) {
  const Index top = problem.rows.position(corner.p, Index{0});
  const Index left = problem.columns.position(corner.q, Index{0});
  first_channel += corner.group * problem.group_channels();
  for (Index c = first_channel; c < first_channel + channels; ++c) {
    for (Index down = 0; down < shape.rows.phases; ++down) {
      for (Index across = 0; across < shape.columns.phases; ++across) {
        const RowCopier copier(problem, left + across * shape.columns.phase_step, shape.pitch());
        for (Index row = 0; row < shape.rows.length; ++row, to += shape.pitch()) {
          const Index h =
              problem.rows.source(top + down * shape.rows.phase_step + row * problem.rows.stride);
          if (h == ImageAxis::constant_cell) {
            std::fill_n(to, shape.pitch(), problem.fill);
          } else {
            copier.copy(&problem.input(corner.n, c, h, 0), to);
          }
        }
      }
    }
  }
}

/// The offset in a patch of each term of some channels, in the order of the packed filter.
template <class T>
void list_offsets(const Convolution<T>& problem, const PatchShape& shape, Index channels,
                  std::int32_t* offsets) {
  const Index taps = problem.rows.taps * problem.columns.taps;
  for (Index r = 0; r < problem.rows.taps; ++r) {
    const auto [down, row] = shape.rows.place_of(problem.rows, r);
    for (Index s = 0; s < problem.columns.taps; ++s) {
      const auto [across, column] = shape.columns.place_of(problem.columns, s);
      const Index offset = (down * shape.columns.phases + across) * shape.phase_size() +
                           row * shape.pitch() + column;
      const Index tap =
          (r * problem.weights.stride[3] + s * problem.weights.stride[4]) / problem.pack_size();
      for (Index c = 0; c < channels; ++c)
        offsets[c * taps + tap] = static_cast<std::int32_t>(c * shape.channel_size() + offset);
    }
  }
}

}  // namespace karyon::detail::conv2d_kernels
