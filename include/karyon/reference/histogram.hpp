// The loops that define the histograms, on host Views. They check nothing.
#pragma once

#include <karyon/histogram/axes.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace karyon::reference {

/// Finds bins among an axis' published edges.
class BinFinder {
 public:
  static constexpr int underflow = -1;
  static constexpr int overflow = -2;
  static constexpr int nan = -3;

  explicit BinFinder(const Axis& axis)
      : period_(binning_of(axis).period), closed_(binning_of(axis).closed) {
    // The edges of an IntegerAxis are all distinct only in the wider type.
    const Exact first = Exact{binning_of(axis).origin} + binning_of(axis).lo;
    for (int k = 0; k <= axis.bins(); ++k) edges_.push_back(closed_ ? axis.edge(k) : first + k);
  }

  /// A bin, or one of the three constants.
  template <class T>
  int operator()(T sample) const {
    if (karyon::detail::is_nan(static_cast<double>(sample))) return nan;
    auto x = static_cast<Exact>(sample);
    if (period_ != 0) {
      if (!karyon::detail::is_finite(static_cast<double>(sample))) return nan;
      x = wrapped(static_cast<double>(sample));
    }
    if (x < edges_.front()) return underflow;
    if (x > edges_.back() || (x == edges_.back() && !closed_)) return overflow;
    const auto above = std::upper_bound(edges_.begin(), edges_.end() - 1, x);
    return static_cast<int>(above - edges_.begin()) - 1;
  }

 private:
  /// Holds every double, and on x86-64, Arm and POWER Linux every 64-bit integer.
  using Exact = long double;

  /// A sum that rounds up to the last edge is still in the last bin.
  [[nodiscard]] Exact wrapped(Exact x) const {
    if (x >= edges_.front() && x <= edges_.back()) return x < edges_.back() ? x : edges_.front();
    const Exact rest = std::fmod(x, period_);
    Exact turns = std::ceil((edges_.front() - rest) / period_);
    if (edges_.front() - turns * period_ > rest) ++turns;
    return std::clamp(rest + turns * period_, edges_.front(), edges_.back());
  }

  std::vector<Exact> edges_;
  Exact period_;
  bool closed_;
};

template <class Samples, class Counts>
void histogram(const Samples& samples, const Axis& axis, const Counts& counts) {
  const BinFinder find(axis);
  for (int k = 0; k < axis.bins(); ++k) counts(k) = 0;
  for (std::size_t i = 0; i < samples.extent(0); ++i) {
    if (const int k = find(samples(i)); k >= 0) counts(k) += 1;
  }
}

template <class X, class Y, class Counts>
void histogram(const X& x, const Axis& x_axis, const Y& y, const Axis& y_axis,
               const Counts& counts) {
  const BinFinder find_x(x_axis);
  const BinFinder find_y(y_axis);
  for (int j = 0; j < x_axis.bins(); ++j) {
    for (int k = 0; k < y_axis.bins(); ++k) counts(j, k) = 0;
  }
  for (std::size_t i = 0; i < x.extent(0); ++i) {
    const int j = find_x(x(i));
    const int k = find_y(y(i));
    if (j >= 0 && k >= 0) counts(j, k) += 1;
  }
}

template <class X, class Y, class Z, class Counts>
void histogram(const X& x, const Axis& x_axis, const Y& y, const Axis& y_axis, const Z& z,
               const Axis& z_axis, const Counts& counts) {
  const BinFinder find_x(x_axis);
  const BinFinder find_y(y_axis);
  const BinFinder find_z(z_axis);
  for (int j = 0; j < x_axis.bins(); ++j) {
    for (int k = 0; k < y_axis.bins(); ++k) {
      for (int l = 0; l < z_axis.bins(); ++l) counts(j, k, l) = 0;
    }
  }
  for (std::size_t i = 0; i < x.extent(0); ++i) {
    const int j = find_x(x(i));
    const int k = find_y(y(i));
    const int l = find_z(z(i));
    if (j >= 0 && k >= 0 && l >= 0) counts(j, k, l) += 1;
  }
}

template <class Samples, class Weights, class Sums>
void weighted_histogram(const Samples& samples, const Axis& axis, const Weights& weights,
                        const Sums& sums, const Sums& squares) {
  const BinFinder find(axis);
  std::vector<long double> first(axis.bins());
  std::vector<long double> second(axis.bins());
  for (std::size_t i = 0; i < samples.extent(0); ++i) {
    const long double weight = weights(i);
    if (const int k = find(samples(i)); k >= 0) {
      first[k] += weight;
      second[k] += weight * weight;
    }
  }
  for (int k = 0; k < axis.bins(); ++k) {
    sums(k) = static_cast<double>(first[k]);
    squares(k) = static_cast<double>(second[k]);
  }
}

}  // namespace karyon::reference
