// Copying a patch and writing its results would wait for memory, so their cache lines are asked for
// beforehand, a few at a time between the sums.
#pragma once

#include <algorithm>

#include "backend/vector.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// [begin, begin + count) on one axis. It may reach past the images.
struct Span {
  Index begin;
  Index count;
};

class Prefetcher {
 public:
  Prefetcher() = default;

  /// A box in image `n`. Rows that are not contiguous are left to the hardware.
  template <class T>
  Prefetcher(const Strided<T, 4>& images, Index n, Span planes, Span rows, Span columns) {
    const auto clip = [](Span span, Index size) {
      const Index begin = std::max<Index>(span.begin, 0);
      return Span{begin, std::min(span.begin + span.count, size) - begin};
    };
    rows = clip(rows, images.extent[2]);
    columns = clip(columns, images.extent[3]);
    if (n >= images.extent[0] || images.stride[3] != 1 || rows.count <= 0 || columns.count <= 0)
      return;
    first_ = reinterpret_cast<const char*>(&images(n, planes.begin, rows.begin, columns.begin));
    plane_stride_ = images.stride[1] * sizeof(T);
    row_stride_ = images.stride[2] * sizeof(T);
    row_bytes_ = columns.count * sizeof(T);
    rows_ = rows.count;
    planes_ = planes.count;
  }

  /// Each of the next `steps` calls of step() takes an equal share.
  void spread_over(Index steps) {
    constexpr Index max_lines_per_step = 48;
    const Index lines = planes_ * rows_ * ceil_div(row_bytes_, cache_line_bytes);
    lines_per_step_ = std::min(ceil_div(lines, steps), max_lines_per_step);
  }

  void step() {
    for (Index line = 0; line < lines_per_step_ && plane_ < planes_; ++line) {
      prefetch(first_ + plane_ * plane_stride_ + row_ * row_stride_ + byte_);
      byte_ += cache_line_bytes;
      if (byte_ < row_bytes_) continue;
      byte_ = 0;
      if (++row_ < rows_) continue;
      row_ = 0;
      ++plane_;
    }
  }

 private:
  const char* first_ = nullptr;
  Index plane_stride_ = 0;
  Index row_stride_ = 0;
  Index planes_ = 0;
  Index rows_ = 0;
  Index row_bytes_ = 0;
  Index lines_per_step_ = 0;
  Index plane_ = 0;
  Index row_ = 0;
  Index byte_ = 0;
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
