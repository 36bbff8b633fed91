// Copying a patch and writing its results would wait for memory, so their cache lines are asked for
// beforehand, a few at a time between the sums.
#pragma once

#include <algorithm>

#include "conv2d/host/patch.hpp"

namespace karyon::detail::conv2d_kernels {

/// `count` cells of one axis, `step` apart. They may reach past the images.
struct Span {
  Index begin;
  Index count;
  Index step = 1;
};

class Prefetcher {
 public:
  Prefetcher() = default;

  /// A box in image `n`, along its rows or its channels. Cells that lie far apart are left to the
  /// hardware.
  template <class T>
  Prefetcher(Strided<T, 5> images, Index n, std::array<Span, 4> box) {
    if (channels_share_lines(images, box[0].count)) {
      for (int axis = 0; axis < 3; ++axis) {
        swap_axes(images, 1 + axis, 2 + axis);
        std::swap(box[axis], box[axis + 1]);
      }
    } else if (images.stride[4] > 2) {
      return;
    }
    const Index step_bytes = box[3].step * images.stride[4] * Index{sizeof(T)};
    if (step_bytes > cache_line_bytes) return;
    for (int axis = 0; axis < 4; ++axis) {
      Span& span = box[axis];
      const auto cells_before = [&](Index cell) {
        const Index cells = cell - span.begin;
        return std::clamp<Index>(span.step == 1 ? cells : ceil_div(cells, span.step), 0,
                                 span.count);
      };
      const Index skipped = cells_before(0);
      span = {span.begin + skipped * span.step, cells_before(images.extent[1 + axis]) - skipped,
              span.step};
      if (span.count <= 0) return;
    }
    row_ = reinterpret_cast<const char*>(
        &images(n, box[0].begin, box[1].begin, box[2].begin, box[3].begin));
    row_bytes_ = (box[3].count - 1) * step_bytes + Index{sizeof(T)};
    rows_left_ = 1;
    for (int axis = 0; axis < 3; ++axis) {
      rows_left_ *= counts_[axis] = box[axis].count;
      strides_[axis] = box[axis].step * images.stride[1 + axis] * Index{sizeof(T)};
    }
  }

  /// Each of the next `steps` calls of step() takes an equal share.
  void spread_over(Index steps) {
    constexpr Index max_lines_per_step = 48;
    const Index lines = rows_left_ * ceil_div(row_bytes_, cache_line_bytes);
    if (lines > 0) lines_per_step_ = std::min(ceil_div(lines, steps), max_lines_per_step);
  }

  void step() {
    for (Index line = 0; line < lines_per_step_ && rows_left_ > 0; ++line) {
      prefetch(row_ + byte_);
      byte_ += cache_line_bytes;
      if (byte_ < row_bytes_) continue;
      prefetch(row_ + row_bytes_ - 1);  // a row need not begin a line
      if (--rows_left_ > 0) next_row();
    }
  }

 private:
  void next_row() {
    byte_ = 0;
    int axis = 2;
    for (; ++at_[axis] == counts_[axis]; at_[axis--] = 0)
      row_ -= (counts_[axis] - 1) * strides_[axis];
    row_ += strides_[axis];
  }

  const char* row_ = nullptr;
  Index byte_ = 0;
  Index row_bytes_ = 0;
  Index rows_left_ = 0;
  Index lines_per_step_ = 0;
  Index counts_[3] = {};
  Index strides_[3] = {};
  Index at_[3] = {};
};

/// What a block needs after its sums.
struct Lookahead {
  Prefetcher next_patch;
  Prefetcher outputs;

  void spread_over(Index steps) {
    next_patch.spread_over(steps);
    outputs.spread_over(steps);
  }
  void step() {
    next_patch.step();
    outputs.step();
  }
};

}  // namespace karyon::detail::conv2d_kernels
