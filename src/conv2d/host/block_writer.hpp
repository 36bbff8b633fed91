// From a block's sums to its outputs, in the order of their memory.
#pragma once

#include "conv2d/host/buffers.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
KARYON_INLINE void write_row(const Images<T>& problem, const T* sums, T bias, Index count, T* row) {
  const Index step = problem.output.stride[4];
  const T alpha = problem.alpha;
  const T beta = problem.beta;
  if (step != 1) {
    for (Index q = 0; q < count; ++q) {
      const T result = alpha * sums[q] + alpha * bias;
      row[q * step] = beta == 0 ? result : result + beta * row[q * step];
    }
    return;
  }
  for (Index q = 0; q < count; q += lanes<T>) {
    const auto left = static_cast<int>(count - q);
    Vector<T> result = alpha * load_first(sums + q, left) + alpha * bias;
    if (beta != 0) result += beta * load_first(row + q, left);
    store_first(row + q, left, result);
  }
}

template <class T>
class BlockWriter {
 public:
  BlockWriter(const Convolution<T>& problem, const Blocking& blocking, BlockBuffers<T>& buffers)
      : problem_(problem), blocking_(blocking), buffers_(buffers) {}

  void write(const Block& block, Index first_filter, Index filters) const {
    if (channels_share_lines(problem_.output, filters))
      return write_filters_together(block, first_filter, filters);
    const T* const by_filter =
        blocking_.layer.filters_in_lanes ? turned_sums(filters) : buffers_.sums;
    for (Index k = 0; k < filters; ++k) {
      const T* const sums = by_filter + k * sums_pitch();
      const T bias = problem_.bias_of(first_filter + k);
      buffers_.places.for_each_row(
          problem_.output, blocking_.shape, block, first_filter + k,
          [&](int start, T* row) { write_row(problem_, sums + start, bias, block.count[2], row); });
    }
  }

 private:
  [[nodiscard]] Index sums_pitch() const { return blocking_.vectors * lanes<T>; }

  /// From (place, filter) to (filter, place), in the totals.
  [[nodiscard]] const T* turned_sums(Index filters) const {
    const Index pitch = blocking_.layer.block_filters;
    for (Index place = 0; place < std::ssize(buffers_.places.in_patch()); place += lanes<T>) {
      for (Index k = 0; k < filters; k += lanes<T>) {
        Vector<T> square[lanes<T>];
        KARYON_UNROLL
        for (int i = 0; i < lanes<T>; ++i)
          square[i] = load(buffers_.sums + (place + i) * pitch + k);
        transpose<T>(square);
        KARYON_UNROLL
        for (int i = 0; i < lanes<T>; ++i)
          store(buffers_.totals + (k + i) * sums_pitch() + place, square[i]);
      }
    }
    return buffers_.totals;
  }

  /// Where the filters share lines of memory, each of those is then written once.
  void write_filters_together(const Block& block, Index first_filter, Index filters) const {
    const Images<T> problem = problem_;  // which no store can change
    const bool in_lanes = blocking_.layer.filters_in_lanes;
    const Index filter_pitch = in_lanes ? 1 : sums_pitch();
    const Index place_pitch = in_lanes ? blocking_.layer.block_filters : 1;
    T bias[max_block_filters];
    for (Index k = 0; k < filters; ++k) bias[k] = problem_.bias_of(first_filter + k);
    const auto write = [&](int start, T* row) {
      for (Index q = 0; q < block.count[2]; ++q, row += problem.output.stride[4]) {
        for (Index k = 0; k < filters; ++k)
          problem.finish(buffers_.sums[k * filter_pitch + (start + q) * place_pitch], bias[k],
                         row[k * problem.output.stride[1]]);
      }
    };
    buffers_.places.for_each_row(problem.output, blocking_.shape, block, first_filter, write);
  }

  const Convolution<T>& problem_;
  const Blocking& blocking_;
  BlockBuffers<T>& buffers_;
};

}  // namespace karyon::detail::conv2d_kernels
