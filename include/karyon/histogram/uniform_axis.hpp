#pragma once

#include <Kokkos_Macros.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

namespace karyon {

/// Bins of equal width on [lo, hi]. Bin k is [edge(k), edge(k + 1)); the last bin is closed.
class UniformAxis {
 public:
  static constexpr int max_bins = 1 << 30;

  /// Throws std::invalid_argument unless 1 <= bins <= max_bins and the edges are finite and
  /// increase.
  UniformAxis(std::int64_t bins, double lo, double hi);

  [[nodiscard]] KOKKOS_FUNCTION int bins() const { return bins_; }
  [[nodiscard]] KOKKOS_FUNCTION double lo() const { return lo_; }
  [[nodiscard]] KOKKOS_FUNCTION double hi() const { return hi_; }

  /// Edge k of bins() + 1, equal bit for bit to numpy.linspace(lo, hi, bins + 1)[k].
  [[nodiscard]] KOKKOS_FUNCTION double edge(int k) const {
    // fma(k, step, 0) is the rounded product, in a form that no compiler may fuse with the sum.
    return k == bins_ ? hi_ : std::fma(static_cast<double>(k), step_, 0.0) + lo_;
  }

  [[nodiscard]] std::vector<double> edges() const;

 private:
  int bins_;
  double lo_;
  double hi_;
  double step_;
};

}  // namespace karyon
