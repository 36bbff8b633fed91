// From a sample to its bin, exactly as the axis' edges say.
#pragma once

#include <karyon/histogram/uniform_axis.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/scalar.hpp"

namespace karyon::detail {

/// Binning with no table and no branch: round to the nearest edge, form that edge as the axis does,
/// and let one exact comparison say on which side of it the sample lies.
struct NearestEdge {
  double lo;
  double hi;
  double step;
  double bins_per_unit;
  int last_bin;

  explicit NearestEdge(const UniformAxis& axis)
      : lo(axis.lo()),
        hi(axis.hi()),
        step((hi - lo) / axis.bins()),
        bins_per_unit(1 / step),
        last_bin(axis.bins() - 1) {}

  /// Whether rounding moves no edge by more than a quarter of a bin, which the method needs.
  [[nodiscard]] bool applies() const {
    return step >= 0x1p-1000 && step >= 0x1p-49 * std::max(std::abs(lo), std::abs(hi));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds(double x) const {
    return x >= lo && x <= hi;
  }

  /// The bin of a sample that the axis holds; for any other, a number without meaning.
  [[nodiscard]] KARYON_INLINE int bin(double x) const {
    const double rounded = (x - lo) * bins_per_unit + rounder;
    const double edge = std::fma(rounded - rounder, step, 0.0) + lo;
    const auto nearest = static_cast<std::uint32_t>(same_bits<std::uint64_t>(rounded));
    return smaller(static_cast<int>(nearest - (x < edge ? 1 : 0)), last_bin);
  }
};

/// The bin of a sample that the axis holds, however crowded its edges are.
KOKKOS_INLINE_FUNCTION int search_bin(const UniformAxis& axis, double x) {
  int below = 0;
  int above = axis.bins();
  while (above - below > 1) {
    const int middle = below + (above - below) / 2;
    (x < axis.edge(middle) ? above : below) = middle;
  }
  return below;
}

}  // namespace karyon::detail
