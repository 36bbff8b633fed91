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

template <class T>
KOKKOS_INLINE_FUNCTION Range range_around(T least, T greatest) {
  if (least > greatest) return {HUGE_VAL, -HUGE_VAL};
  const Binning rounding_down;
  const double below = rounding_down.position(greatest);
  const bool exact = static_cast<T>(below) == greatest;
  return {rounding_down.position(least), exact ? below : nextafter(below, HUGE_VAL)};
}

Range range_on_device(Executor exec, const Column& samples);
Range range_on_host(Executor exec, const Column& samples);

}  // namespace karyon::detail::histogram_kernels
