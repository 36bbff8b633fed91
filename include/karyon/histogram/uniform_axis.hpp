#pragma once

#include <karyon/detail/ieee.hpp>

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
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double edge(int k) const {
    using detail::opaque;
    const detail::KeepSubnormals subnormals(!detail::is_ordinary(step_) ||
                                            !detail::is_ordinary(lo_));
    return k == bins_ ? hi_ : opaque(detail::rounded_product(k, opaque(step_)) + opaque(lo_));
  }

  [[nodiscard]] std::vector<double> edges() const;

 private:
  int bins_;
  double lo_;
  double hi_;
  double step_ = 0;
};

}  // namespace karyon
