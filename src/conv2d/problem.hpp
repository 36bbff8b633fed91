// A checked conv2d call, and how its padded axes map onto the input.
#pragma once

#include <karyon/conv2d/options.hpp>

#include "support/scalar.hpp"

namespace karyon::detail::conv2d_kernels {

/// The rows, or the columns, of a convolution.
struct ImageAxis {
  /// What source() gives for a padding cell that holds the constant.
  static constexpr int constant_cell = -1;

  Index size;  // of the input
  Index taps;
  int stride;
  int padding_before;
  int dilation;
  Boundary boundary;

  /// Where a tap of an output's window lies, counted from the first cell of the input.
  template <class Int>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Int position(Int output, Int tap) const {
    return output * stride + tap * dilation - padding_before;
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

template <class T>
struct Convolution {
  Strided<const T, 4> input;   // (n, c, h, w)
  Strided<const T, 4> filter;  // (k, c / groups, r, s)
  Strided<T, 4> output;        // (n, k, p, q)
  ImageAxis rows;
  ImageAxis columns;
  int groups;

  [[nodiscard]] KOKKOS_FUNCTION Index group_channels() const { return filter.extent[1]; }
  [[nodiscard]] KOKKOS_FUNCTION Index group_filters() const { return filter.extent[0] / groups; }
  [[nodiscard]] KOKKOS_FUNCTION Index terms() const {
    return group_channels() * rows.taps * columns.taps;
  }
};

}  // namespace karyon::detail::conv2d_kernels
