// A patch: a contiguous copy of the padded input under a block of outputs and a block of taps.
// Copying it settles boundaries, strides and layouts once. Each term of a sum is then a fixed
// offset from its output's place, even from one row to the next.
#pragma once

#include <algorithm>
#include <cstdint>

#include "conv2d/host/channel_copy.hpp"

namespace karyon::detail::conv2d_kernels {

/// Along the planes, the rows and the columns.
using Triple = std::array<Index, 3>;

/// An axis is cut into phases, so that a block's consecutive outputs read consecutive cells. Taps
/// share the phases, unless they lie so far apart that one for each takes less.
struct PatchAxis {
  Index outputs;
  Index output_step;  ///< from one of those to the next
  Index taps;
  Index cell_step;   ///< in the input, within a phase
  Index phase_step;  ///< and from one to the next
  Index phases = 1;
  Index length;  ///< of a phase
  Index period = 1;
  Index tap_advance = 1;

  PatchAxis(const ImageAxis& axis, Index count, Index step, Index tap_count)
      : outputs(count),
        output_step(step),
        taps(tap_count),
        cell_step(axis.stride * step),
        phase_step(axis.dilation),
        length(count + taps - 1) {
    if (taps == 1 || cell_step == axis.dilation) return;
    const Index common = std::gcd(cell_step, axis.dilation);
    const Index reach = (taps - 1) * axis.dilation;
    const Index shared = std::min(cell_step, reach + common) / common;
    phases = period = taps;
    length = count;
    if (taps * count < shared * (count + reach / cell_step)) return;
    phases = shared;
    length += reach / cell_step;
    phase_step = common;
    period = cell_step / common;
    tap_advance = axis.dilation / common;
  }

  /// Whether each tap meets the cell after that of the tap before.
  [[nodiscard]] bool slides() const { return taps > 1 && period == 1 && tap_advance == 1; }

  /// A tap's phase, and its cell there for the first output.
  [[nodiscard]] std::pair<Index, Index> place_of(Index tap) const {
    Index cell = tap * tap_advance;
    const Index phase = period == 1 ? 0 : pop_digit(cell, period);
    return {phase, cell};
  }
};

/// A patch is (channel, a phase of each axis, plane, row, column).
struct PatchShape {
  PatchAxis planes;
  PatchAxis rows;
  PatchAxis columns;

  [[nodiscard]] const PatchAxis& axis(int along) const {
    return along == 0 ? planes : along == 1 ? rows : columns;
  }
  [[nodiscard]] Index pitch() const { return columns.length; }
  [[nodiscard]] Index plane_size() const { return rows.length * pitch(); }
  [[nodiscard]] Index phase_size() const { return planes.length * plane_size(); }
  [[nodiscard]] Index channel_size() const {
    return planes.phases * rows.phases * columns.phases * phase_size();
  }
  [[nodiscard]] Index taps() const { return planes.taps * rows.taps * columns.taps; }

  /// Where a tap's cell lies in a channel, for the first output.
  [[nodiscard]] Index offset_of(const Triple& tap) const {
    Index phase = 0;
    Index cell = 0;
    for (int along = 0; along < 3; ++along) {
      const auto [own_phase, own_cell] = axis(along).place_of(tap[along]);
      phase = phase * axis(along).phases + own_phase;
      cell = cell * axis(along).length + own_cell;
    }
    return phase * phase_size() + cell;
  }
};

/// Where a patch begins in the padded input.
struct PatchCorner {
  Index n;
  Index first_channel;
  Index channels;
  Triple position;
};

/// Copies one phase of padded input rows. It may write up to a vector past the end of each.
template <class T>
class RowCopier {
 public:
  RowCopier(const Images<T>& problem, Index position, Index count)
      : columns_(problem.columns),
        fill_(problem.fill),
        step_(problem.input.stride[4]),
        position_(position),
        count_(count),
        begin_(std::clamp<Index>(cells_before(0), 0, count)),
        end_(std::clamp<Index>(cells_before(columns_.size), begin_, count)),
        is_listed_(columns_.boundary != Boundary::constant && begin_ + count - end_ <= max_listed) {
    for (Index i = 0; is_listed_ && i < begin_; ++i) padding_[i] = offset_of(i);
    for (Index i = end_; is_listed_ && i < count; ++i) padding_[begin_ + i - end_] = offset_of(i);
  }

  /// A null row holds the constant.
  KARYON_INLINE void copy(const T* row, T* to) const {
    if (row == nullptr) return fill(to, 0, count_);
    copy_padding(row, to, 0, begin_, padding_);
    const Index jump = columns_.stride * step_;
    const auto cell = [&](Index i) { return row + (position_ * step_ + i * jump); };
    if (jump == 1) {
      for (Index i = begin_; i < end_; i += lanes<T>)
        store(to + i, load_first(cell(i), static_cast<int>(end_ - i)));
    } else if (jump == 2 && step_ == 1) {
      for (Index i = begin_; i < end_; i += lanes<T>)
        store(to + i, load_every_other(cell(i), static_cast<int>(end_ - i)));
    } else {
      for (Index i = begin_; i < end_; ++i) to[i] = *cell(i);
    }
    copy_padding(row, to, end_, count_, padding_ + (is_listed_ ? begin_ : 0));
  }

  /// The same for several channels that share lines of memory.
  void copy_channels(const T* row, Index channels, Index from_apart, T* to, Index to_apart) const {
    const auto cell_of = [&](Index i) -> const T* {
      const Index w = columns_.source(position_ + i * columns_.stride);
      return row == nullptr || w == ImageAxis::constant_cell ? nullptr : row + w * step_;
    };
    ChannelCopy<T>{channels, from_apart, to_apart, columns_.stride * step_, fill_}(count_, cell_of,
                                                                                   to);
  }

 private:
  [[nodiscard]] Index cells_before(Index position) const {
    return columns_.stride == 1 ? position - position_
                                : ceil_div(position - position_, columns_.stride);
  }

  KARYON_INLINE void fill(T* to, Index first, Index last) const {
    for (Index i = first; i < last; i += lanes<T>) store(to + i, broadcast(fill_));
  }

  [[nodiscard]] KARYON_INLINE Index offset_of(Index i) const {
    return columns_.source(position_ + i * columns_.stride) * step_;
  }

  KARYON_INLINE void copy_padding(const T* row, T* to, Index first, Index last,
                                  const Index* listed) const {
    if (columns_.boundary == Boundary::constant) return fill(to, first, last);
    if (is_listed_) {
      for (Index i = first; i < last; ++i) to[i] = row[listed[i - first]];
    } else {
      for (Index i = first; i < last; ++i) to[i] = row[offset_of(i)];
    }
  }

  KARYON_INLINE static Vector<T> load_every_other(const T* first, int count) {
    const int span = 2 * count - 1;
    const Vector<T> high =
        span > lanes<T> ? load_first(first + lanes<T>, span - lanes<T>) : Vector<T>{};
    return shuffle<T>(load_first(first, span), high, [](int lane) { return 2 * lane; });
  }

  static constexpr Index max_listed = 128;

  ImageAxis columns_;
  T fill_;
  Index step_;
  Index position_;
  Index count_;
  Index begin_;  ///< of the cells inside the input
  Index end_;
  bool is_listed_;
  Index padding_[max_listed];  ///< the offsets of the cells that it shows
};

template <class T>
void copy_patch(const Images<T>& problem, const PatchShape& shape, const PatchCorner& corner,
                T* to) {
  const Index apart = problem.input.stride[1];
  const bool together = channels_share_lines(problem.input, corner.channels);
  const auto copy_phase = [&](Index c, Index front, Index top, Index left) {
    const RowCopier<T> copier(problem, left, shape.pitch());
    const ImageAxis rows = problem.rows;
    for (Index plane = 0; plane < shape.planes.length; ++plane) {
      const Index d = problem.planes.source(front + plane * shape.planes.cell_step);
      for (Index row = 0; row < shape.rows.length; ++row, to += shape.pitch()) {
        const Index h = rows.source(top + row * shape.rows.cell_step);
        const bool constant = smaller(d, h) == ImageAxis::constant_cell;
        const T* const from = constant ? nullptr : &problem.input(corner.n, c, d, h, 0);
        if (together) {
          copier.copy_channels(from, corner.channels, apart, to, shape.channel_size());
        } else {
          copier.copy(from, to);
        }
      }
    }
  };
  const auto position = [&](int along, Index phase) {
    return corner.position[along] + phase * shape.axis(along).phase_step;
  };
  T* const end = to + corner.channels * shape.channel_size();
  for (Index c = corner.first_channel; c < corner.first_channel + (together ? 1 : corner.channels);
       ++c) {
    for (Index deep = 0; deep < shape.planes.phases; ++deep) {
      for (Index down = 0; down < shape.rows.phases; ++down) {
        for (Index across = 0; across < shape.columns.phases; ++across)
          copy_phase(c, position(0, deep), position(1, down), position(2, across));
      }
    }
  }
  store(end, Vector<T>{});  // the last vector of sums reads on
}

}  // namespace karyon::detail::conv2d_kernels
