#pragma once

#include "conv2d/image_axis.hpp"

namespace karyon::detail::conv2d_kernels {

/// The taps along an axis, phase by phase in blocks.
class TapCuts {
 public:
  TapCuts(const ImageAxis& axis, int block)
      : taps_(static_cast<int>(axis.taps)), block_(block), step_(axis.tap_step()) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step() const { return step_.value(); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count_from(int first) const {
    int later = taps_ - 1 - first;
    step_.pop_digit(later);
    return smaller(later + 1, block_);
  }

  /// Moves to the next block's first tap. After the last block it starts again, and says so.
  KOKKOS_FORCEINLINE_FUNCTION bool wraps(int& first) const {
    first += block_ * step();
    if (first < taps_) return false;
    const int phase = step_.pop_digit(first) + 1;
    first = phase < smaller(step(), taps_) ? phase : 0;
    return first == 0;
  }

 private:
  int taps_;
  int block_;
  Divisor step_;
};

}  // namespace karyon::detail::conv2d_kernels
