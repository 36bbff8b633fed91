// The range of the finite samples.
#pragma once

#include <cmath>

#include "backend/execution.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// The narrowest doubles that hold the finite samples; lo > hi where there are none.
struct Range {
  double lo;
  double hi;
};

KOKKOS_INLINE_FUNCTION Range joined(Range a, Range b) {
  return {smaller(a.lo, b.lo), larger(a.hi, b.hi)};
}

template <class T>
KOKKOS_INLINE_FUNCTION Range range_around(T least, T greatest) {
  if (least > greatest) return {HUGE_VAL, -HUGE_VAL};
  const Binning rounding_down;
  const double below = rounding_down.position(greatest);
  const bool exact = static_cast<T>(below) == greatest;
  return {rounding_down.position(least), exact ? below : nextafter(below, HUGE_VAL)};
}

/// Line k of the samples, in C order.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<const T, 2> line_of(const Column& column, Index k) {
  Index index[Column::max_rank] = {};
  for (int axis = Column::last - 1; axis >= 0 && k > 0; --axis)
    index[axis] = pop_digit(k, column.extent[axis]);
  Strided<const T, 2> line = typed<T>(column);
  line.data += offset_of(column, index);
  return line;
}

Range range_on_device(Executor exec, const Column& samples);
Range range_on_host(Executor exec, const Column& samples);

}  // namespace karyon::detail::histogram_kernels
