// A checked conv2d call, and how its padded axes map onto the input.
#pragma once

#include <karyon/conv2d/options.hpp>

#include <algorithm>
#include <utility>

#include "backend/scalar.hpp"

namespace karyon::detail::conv2d_kernels {

/// The GPU kernels count cells, outputs and weights in ints, with room for tiles that overshoot.
inline constexpr Index max_32_bit_extent = Index{1} << 30;

/// The rows, or the columns, of a convolution.
struct ImageAxis {
  /// What source() gives for a padding cell that holds the constant.
  static constexpr int constant_cell = -1;

  Index size;  // of the input
  Index taps;
  Index padding_before;
  int stride;
  int dilation;
  Boundary boundary;

  /// The cells from a window's first tap to its last.
  [[nodiscard]] Index reach() const { return (taps - 1) * dilation + 1; }

  /// Where a tap of an output's window lies, counted from the first cell of the input.
  template <class Int>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Int position(Int output, Int tap) const {
    return output * stride + tap * dilation - static_cast<Int>(padding_before);
  }

  /// The input cell that a position shows.
  template <class Int>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Int source(Int position) const {
    const auto cells = static_cast<Int>(size);
    if (position >= 0 && position < cells) return position;
    if (boundary == Boundary::constant) return constant_cell;
    if (boundary == Boundary::clamp || cells == 1) return position < 0 ? 0 : cells - 1;
    // The other three repeat; the two that reflect run backwards in the second half of a period.
    const Int repeated_edge = boundary == Boundary::symmetric ? 1 : 0;
    const Int period = boundary == Boundary::periodic ? cells : 2 * (cells - 1 + repeated_edge);
    const Int remainder = position % period;
    const Int phase = remainder < 0 ? remainder + period : remainder;
    return phase < cells ? phase : period - phase - repeated_edge;
  }
};

/// As in a batch in LayoutLeft.
template <class T>
bool images_interleaved(const Strided<T, 4>& images) {
  return images.extent[0] > 1 && images.stride[0] < images.stride[3];
}

template <class T>
bool channels_last(const Strided<T, 4>& images) {
  const auto lies_inside = [&](int axis) {
    return images.extent[axis] == 1 || images.stride[1] < images.stride[axis];
  };
  return images.extent[1] > 1 && lies_inside(0) && lies_inside(3);
}

template <class T>
struct Convolution {
  Strided<const T, 4> input;    // (n, c, h, w)
  Strided<const T, 6> weights;  // (group, pack, c, r, s, filter of the pack)
  Strided<const T, 1> bias;     // (k), or empty
  Strided<T, 4> output;         // (n, k, p, q)
  ImageAxis rows;
  ImageAxis columns;
  Index group_filters;
  T fill;
  T alpha;
  T beta;

  [[nodiscard]] KOKKOS_FUNCTION Index groups() const { return weights.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION Index packs() const { return weights.extent[1]; }
  [[nodiscard]] KOKKOS_FUNCTION Index pack_size() const { return weights.extent[5]; }
  [[nodiscard]] KOKKOS_FUNCTION Index group_channels() const { return weights.extent[2]; }
  [[nodiscard]] KOKKOS_FUNCTION Index terms() const {
    return group_channels() * rows.taps * columns.taps;
  }

  [[nodiscard]] bool fits_32_bits() const {
    constexpr int overshoot = 64;
    const auto fits = [](const ImageAxis& axis, Index outputs) {
      return std::max({axis.size, axis.padding_before, outputs}) < max_32_bit_extent &&
             (outputs + overshoot) * axis.stride + axis.reach() < max_32_bit_extent;
    };
    return weights.size() < max_32_bit_extent && fits(rows, output.extent[2]) &&
           fits(columns, output.extent[3]);
  }

  /// What tap (r, s) of output (p, q) meets in a group's first channel, or null for the fill value.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* first_channel_cell(Index n, Index group,
                                                                        Index p, Index q, Index r,
                                                                        Index s) const {
    const Index h = rows.source(rows.position(p, r));
    const Index w = columns.source(columns.position(q, s));
    if (h == ImageAxis::constant_cell || w == ImageAxis::constant_cell) return nullptr;
    return &input(n, group * group_channels(), h, w);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T bias_of(Index filter) const {
    return bias.extent[0] > 0 ? bias(filter) : 0;
  }

  /// One multiply-add, since a filter's outputs share the second product.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T scaled(T sum, T filter_bias) const {
    return alpha * sum + alpha * filter_bias;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(T sum, T filter_bias, T& cell) const {
    const T result = scaled(sum, filter_bias);
    cell = beta == 0 ? result : result + beta * cell;
  }

  /// The same for the first `count` of a thread's sums, with no branch for each.
  template <int Most, class Sum, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void finish_all(int count, T filter_bias, const Sum& sum,
                                              const Cell& cell) const {
    if (beta == 0 && count >= Most) {
      KARYON_UNROLL
      for (int i = 0; i < Most; ++i) cell(i) = scaled(sum(i), filter_bias);
    } else {
      KARYON_UNROLL
      for (int i = 0; i < Most; ++i) {
        if (i < count) finish(sum(i), filter_bias, cell(i));
      }
    }
  }
};

template <class T, int Rank>
void swap_axes(Strided<T, Rank>& view, int first) {
  std::swap(view.extent[first], view.extent[first + 1]);
  std::swap(view.stride[first], view.stride[first + 1]);
}

/// For kernels that run along rows, the problem is transposed where its columns lie closer.
template <class T>
Convolution<T> along_memory(Convolution<T> problem) {
  const auto& output = problem.output;
  if (output.extent[2] > 1 && (output.extent[3] == 1 || output.stride[2] < output.stride[3])) {
    swap_axes(problem.input, 2);
    swap_axes(problem.weights, 3);
    swap_axes(problem.output, 2);
    std::swap(problem.rows, problem.columns);
  }
  return problem;
}

}  // namespace karyon::detail::conv2d_kernels
