#pragma once

#include <karyon/histogram/detail/binning.hpp>
#include <karyon/histogram/uniform_axis.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace karyon {
namespace detail {
struct EdgeTable;

enum class AxisKind { uniform, periodic, integer, variable, logarithmic };
}  // namespace detail

/// Any axis. Bin k is [edge(k), edge(k + 1)), and the last bin is closed, except on an IntegerAxis.
/// Copies are cheap. Every constructor throws std::invalid_argument unless the edges increase.
class Axis {
 public:
  Axis(const UniformAxis& uniform);
  /// The same as UniformAxis(bins, lo, hi).
  Axis(std::int64_t bins, double lo, double hi) : Axis(UniformAxis(bins, lo, hi)) {}
  // No move, which would leave an axis that points to a table it does not own.
  Axis(const Axis&) = default;
  Axis& operator=(const Axis&) = default;

  [[nodiscard]] int bins() const { return binning_.bins; }
  /// Edge k of bins() + 1.
  [[nodiscard]] double edge(int k) const;
  [[nodiscard]] std::vector<double> edges() const;

  /// Whether the two put every sample in the same place.
  bool operator==(const Axis& other) const;

  friend const detail::Binning& binning_of(const Axis& axis) { return axis.binning_; }

  friend detail::AxisKind kind_of(const Axis& axis) { return axis.kind_; }

 protected:
  Axis(detail::AxisKind kind, const detail::Binning& binning) : kind_(kind), binning_(binning) {}
  Axis(detail::AxisKind kind, std::vector<double> edges);

 private:
  detail::AxisKind kind_;
  detail::Binning binning_;
  std::shared_ptr<const detail::EdgeTable> table_;
};

/// The bins of a UniformAxis, for an angle or a periodic box. A sample is first moved into [lo, hi)
/// by whole periods. An infinite one counts as NaN.
class PeriodicAxis : public Axis {
 public:
  static constexpr int max_bins = UniformAxis::max_bins;

  PeriodicAxis(std::int64_t bins, double lo, double hi);
};

/// The given edges. The first may be -infinity, and the last +infinity.
class VariableAxis : public Axis {
 public:
  static constexpr int max_bins = 1 << 27;

  explicit VariableAxis(std::vector<double> edges);
};

/// Bins of equal ratio on [lo, hi], with 0 < lo: the formula of numpy.geomspace(lo, hi, bins + 1).
class LogAxis : public Axis {
 public:
  static constexpr int max_bins = VariableAxis::max_bins;

  LogAxis(std::int64_t bins, double lo, double hi);
};

/// One bin for each integer in [lo, hi). A floating-point sample is rounded down.
class IntegerAxis : public Axis {
 public:
  static constexpr int max_bins = UniformAxis::max_bins;

  IntegerAxis(std::int64_t lo, std::int64_t hi);

  /// Exact, where those of Axis are rounded past 2^53.
  [[nodiscard]] std::int64_t edge(int k) const { return lo_ + k; }
  [[nodiscard]] std::vector<std::int64_t> edges() const;

 private:
  std::int64_t lo_;
};

}  // namespace karyon
