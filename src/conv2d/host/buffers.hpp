// A thread's buffers, and the tables that say where a block's sums and terms lie in them.
#pragma once

#include <span>

#include "conv2d/host/blocking.hpp"

namespace karyon::detail::conv2d_kernels {

/// The vectors that cover a block's outputs. The places between two rows are summed too, and
/// dropped. Where the filters are in the lanes, each output has a vector.
template <class T>
class Places {
 public:
  void forget() { count_ = {}; }

  void cover(const Blocking& blocking, const Triple& count) {
    if (count == count_) return;
    count_ = count;
    size_ = 0;
    Index end = 0;
    for (Index plane = 0; plane < count[0]; ++plane) {
      for (Index row = 0; row < count[1]; ++row) {
        const Index start = plane * blocking.shape.plane_size() + row * blocking.shape.pitch();
        if (blocking.layer.filters_in_lanes) {
          row_starts_[plane * count[1] + row] = static_cast<int>(size_);
          for (Index q = 0; q < count[2]; ++q) in_patch_[size_++] = static_cast<int>(start + q);
          continue;
        }
        if (start > end || blocking.down_columns) end = start;
        row_starts_[plane * count[1] + row] = static_cast<int>(size_ * lanes<T> - (end - start));
        for (; end < start + count[2]; end += lanes<T>) in_patch_[size_++] = static_cast<int>(end);
      }
    }
  }

  /// Where each vector begins in the patch. Their sums lie end to end.
  [[nodiscard]] std::span<const int> in_patch() const { return {in_patch_, in_patch_ + size_}; }

  /// Calls `visit(offset in the sums, row of the output)` for one filter of a block.
  template <class Visit>
  void for_each_row(const Strided<T, 5>& output, const PatchShape& shape, const Block& block,
                    Index filter, const Visit& visit) const {
    const int* start = row_starts_;
    for (Index plane = 0; plane < count_[0]; ++plane) {
      T* const first = &output(block.n, filter, block.first[0] + plane * shape.planes.output_step,
                               block.first[1], block.first[2]);
      const Index down = shape.rows.output_step * output.stride[3];
      for (Index row = 0, rows = count_[1]; row < rows; ++row) visit(*start++, first + row * down);
    }
  }

 private:
  Triple count_;
  Index size_;
  int in_patch_[buffer_size<T> / lanes<T>];
  int row_starts_[max_block_rows];
};

/// A term's offsets from its output's place in the patch, and from the first weight of its stage.
struct Term {
  Index cell;
  Index weight;
};

class Terms {
 public:
  void forget() { taps_ = {}; }

  /// The weights have these strides along the channels and the three axes.
  std::span<const Term> of(const Blocking& blocking, Index channels, const Triple& taps,
                           const Index* strides) {
    const Index count = taps[0] * taps[1] * taps[2];
    if (taps != taps_) {
      taps_ = taps;
      Term* term = terms_;
      for (Index t = 0; t < taps[0]; ++t) {
        for (Index r = 0; r < taps[1]; ++r) {
          for (Index s = 0; s < taps[2]; ++s)
            *term++ = {blocking.shape.offset_of({t, r, s}),
                       t * strides[1] + r * strides[2] + s * strides[3]};
        }
      }
      for (; term < terms_ + blocking.channels * count; ++term)
        *term = {term[-count].cell + blocking.shape.channel_size(),
                 term[-count].weight + strides[0]};
    }
    return {terms_, terms_ + channels * count};
  }

 private:
  Triple taps_;
  Term terms_[block_terms];
};

/// They lie in a workspace, so each kernel must have its tables forget what they held.
template <class T>
struct BlockBuffers {
  alignas(cache_line_bytes) T patch[buffer_size<T> + lanes<T>];
  alignas(cache_line_bytes) T sums[buffer_size<T>];
  alignas(cache_line_bytes) T totals[buffer_size<T>];
  Places<T> places;
  Terms terms;

  static std::span<BlockBuffers> in(std::span<T> workspace) {
    return {reinterpret_cast<BlockBuffers*>(workspace.data()),
            workspace.size_bytes() / sizeof(BlockBuffers)};
  }
};

}  // namespace karyon::detail::conv2d_kernels
