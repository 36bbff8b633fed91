// How a padded axis maps onto the input, and which of its outputs and taps meet the same cells.
#pragma once

#include <karyon/conv2d/options.hpp>

#include <numeric>

#include "backend/scalar.hpp"

namespace karyon::detail::conv2d_kernels {

/// The planes, the rows or the columns of a convolution.
struct ImageAxis {
  /// What source() gives for a padding cell that holds the constant.
  static constexpr int constant_cell = -1;

  Index size = 1;  // of the input
  Index taps = 1;
  Index padding_before = 0;  // negative, where the first window begins inside the input
  int stride = 1;
  int dilation = 1;
  Boundary boundary = Boundary::constant;  // the axes of an adjoint's step may differ in it

  /// The cells from a window's first tap to its last.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index reach() const {
    return (taps - 1) * dilation + 1;
  }

  /// The cells from the first window of so many outputs to the end of the last.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index span(Index outputs) const {
    return (outputs - 1) * stride + reach();
  }

  /// Outputs that lie output_step() apart, under taps that lie tap_step() apart, are a convolution
  /// with no stride and no dilation on every cell_step()-th cell. Such taps are a phase.
  [[nodiscard]] int output_step() const {
    return taps == 1 ? 1 : dilation / std::gcd(stride, dilation);
  }
  [[nodiscard]] int tap_step() const { return taps == 1 ? 1 : stride / std::gcd(stride, dilation); }
  [[nodiscard]] Index cell_step() const { return Index{stride} * output_step(); }
  [[nodiscard]] Index phases() const { return smaller<Index>(tap_step(), taps); }
  /// The most taps of one phase.
  [[nodiscard]] Index phase_taps() const { return ceil_div(taps, tap_step()); }
  /// The blocks of so many taps that hold all phases, at most.
  [[nodiscard]] Index tap_blocks(Index block) const {
    return phases() * ceil_div(phase_taps(), block);
  }

  /// Where the outputs repeat with the input, the adjoint is periodic too.
  [[nodiscard]] bool wraps_whole(Index outputs) const {
    return boundary == Boundary::periodic && outputs * stride == size;
  }
  /// Whether the adjoint adds padding to the cells that it shows.
  [[nodiscard]] bool folds(Index outputs) const {
    return boundary != Boundary::constant && !wraps_whole(outputs);
  }

  /// Where a tap of an output's window lies, counted from the first cell of the input.
  template <class Int>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Int position(Int output, Int tap) const {
    return output * stride + tap * dilation - static_cast<Int>(padding_before);
  }

  /// The input cell that a position shows.
  template <class Int>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Int source(Int position) const {
    using Unsigned = std::make_unsigned_t<Int>;
    const auto cells = static_cast<Int>(size);
    if (static_cast<Unsigned>(position) < static_cast<Unsigned>(cells)) return position;
    if (boundary == Boundary::constant) return constant_cell;
    if (boundary == Boundary::clamp || cells == 1) return position < 0 ? 0 : cells - 1;
    // The other three repeat; the two that reflect run backwards in the second half of a period.
    const Int repeated_edge = boundary == Boundary::symmetric ? 1 : 0;
    const Int period = boundary == Boundary::periodic ? cells : 2 * (cells - 1 + repeated_edge);
    Int phase = position < 0 ? -1 - position : position;
    if (phase >= period) phase %= period;
    if (position < 0) phase = period - 1 - phase;
    return phase < cells ? phase : period - phase - repeated_edge;
  }
};

}  // namespace karyon::detail::conv2d_kernels
