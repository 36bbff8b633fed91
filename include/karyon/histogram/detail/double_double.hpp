// Numbers of about 106 bits, as the sum of two doubles.
#pragma once

#include <karyon/detail/ieee.hpp>

#include <cmath>

namespace karyon::detail {

struct DoubleDouble {
  double high;
  double low = 0;

  KOKKOS_FORCEINLINE_FUNCTION static DoubleDouble sum(double a, double b) {
    const SplitSum parts = split_sum(a, b);
    return {parts.rounded, parts.lost};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double rounded() const { return high + low; }
};

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const SplitSum highs = split_sum(a.high, b.high);
  return DoubleDouble::sum(highs.rounded, highs.lost + (a.low + b.low));
}

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = rounded_product(a.high, b.high);
  const double lost = opaque(std::fma(opaque(a.high), b.high, -product));
  return DoubleDouble::sum(product, lost + (a.high * b.low + a.low * b.high));
}

}  // namespace karyon::detail
