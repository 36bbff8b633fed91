#pragma once

#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// Finds the taps of an output that meet a cell, from the places in its window that show the cell.
class MeetingTaps {
 public:
  MeetingTaps(const ImageAxis& axis, Index cells)
      : axis_(resized(axis, cells)),
        reach_(static_cast<int>(axis.reach())),
        period_(digit_of(period_of(axis_))),
        dilation_(axis.dilation) {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int output, int cell, const Visit& visit) const {
    const int start = axis_.position(output, 0);
    int place = cell - start;
    int end = smaller(place + 1, reach_);
    int step = 1;  // and what it lacks of a cycle, by turns
    int cycle = 2;
    if (axis_.boundary == Boundary::clamp) {
      if (cell == 0) place = 0;
      if (cell == axis_.size - 1) end = reach_;
    } else if (axis_.boundary != Boundary::constant) {
      end = reach_;
      place = phase_of(place);
      const int reflection = axis_.boundary == Boundary::periodic    ? place
                             : axis_.boundary == Boundary::symmetric ? phase_of(-1 - cell - start)
                                                                     : phase_of(-cell - start);
      step = place == reflection ? period_.value() : larger(place - reflection, reflection - place);
      cycle = place == reflection ? 2 * step : period_.value();
      place = smaller(place, reflection);
    }
    KARYON_NO_UNROLL
    for (place = larger(place, 0); place < end; place += step, step = cycle - step) {
      int tap = place;
      if (dilation_.pop_digit(tap) == 0) visit(tap);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int taps() const {
    return static_cast<int>(axis_.taps);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool meets_constant(int output, int tap) const {
    return axis_.boundary == Boundary::constant &&
           static_cast<unsigned>(axis_.position(output, tap)) >= static_cast<unsigned>(axis_.size);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool reaches_constant(int output) const {
    return meets_constant(output, 0) || meets_constant(output, taps() - 1);
  }

 private:
  static ImageAxis resized(ImageAxis axis, Index cells) {
    axis.size = cells;
    if (cells == 1 && axis.boundary != Boundary::constant) axis.boundary = Boundary::clamp;
    return axis;
  }

  static Index period_of(const ImageAxis& axis) {
    if (axis.boundary == Boundary::symmetric) return 2 * axis.size;
    return axis.boundary == Boundary::mirror ? 2 * axis.size - 2 : axis.size;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int phase_of(int place) const {
    int turns = place < 0 ? -1 - place : place;
    const int phase = period_.pop_digit(turns);
    return place < 0 ? period_.value() - 1 - phase : phase;
  }

  ImageAxis axis_;
  int reach_;
  Divisor period_;
  Divisor dilation_;
};

}  // namespace karyon::detail::conv2d_kernels
