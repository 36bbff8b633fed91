#pragma once

#include <Kokkos_MathematicalConstants.hpp>
#include <Kokkos_MathematicalFunctions.hpp>

#include "math/complex_ring.hpp"

namespace karyon::detail::math {

/// exp(-i pi t) for t in [0, 1]. Only the first octant is evaluated, where the angle's own rounding
/// costs least.
KOKKOS_INLINE_FUNCTION ComplexPoint<double> turn_clockwise(double t) {
  const bool obtuse = t > 0.5;
  const double acute = obtuse ? 1 - t : t;
  const bool steep = acute > 0.25;
  const double angle = Kokkos::numbers::pi * (steep ? 0.5 - acute : acute);
  const double cosine = steep ? Kokkos::sin(angle) : Kokkos::cos(angle);
  const double sine = steep ? Kokkos::cos(angle) : Kokkos::sin(angle);
  return {obtuse ? -cosine : cosine, -sine};
}

}  // namespace karyon::detail::math
