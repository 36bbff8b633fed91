// A few long sums would leave most of a GPU idle. So their channels are cut into parts, which the
// kernels take as groups, and one more kernel adds up what those give.
#pragma once

#include <optional>

#include "backend/execution.hpp"
#include "conv2d/boxes.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// The most numbers that the sums of all parts take, and the fewest terms that repay them.
inline constexpr Index max_part_sums = 1 << 21;
inline constexpr Index min_terms_for_parts = 512;

/// Of a problem with one group, whose weights are packed.
template <class T>
struct ChannelParts {
  Strided<T, 5> sums;  ///< (n, part and k, z, p, q)
  Convolution<T> whole_parts;
  std::optional<Convolution<T>> rest;  ///< a last, shorter part

  ChannelParts(const Convolution<T>& problem, Index length, T* memory) {
    const Index channels = problem.group_channels();
    const Index filters = problem.group_filters;
    ConvExtents extents = std::to_array(problem.output.extent);
    extents[1] *= ceil_div(channels, length);
    sums = laid_out_like(memory, extents, problem.output);
    const auto parts_from = [&](Index first, Index count, Index each) {
      Convolution<T> parts = problem;
      parts.input = sliced(problem.input, 1, first * length, count * each);
      parts.output = sliced(sums, 1, first * filters, count * filters);
      parts.weights = sliced(problem.weights, 2, first * length, each);
      parts.weights.extent[0] = count;
      parts.weights.stride[0] = length * problem.weights.stride[2];
      parts.bias = {};
      parts.alpha = 1;
      parts.beta = 0;
      return parts;
    };
    whole_parts = parts_from(0, channels / length, length);
    if (channels % length > 0) rest = parts_from(channels / length, 1, channels % length);
  }
};

/// Writes the problem's output.
template <class T>
void add_channel_parts(Executor exec, const Convolution<T>& problem, const Strided<T, 5>& sums);

}  // namespace karyon::detail::conv2d_kernels
