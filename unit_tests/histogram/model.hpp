// What an accumulating histogram should show, worked out one sample at a time.
#pragma once

#include "histogram/histograms.hpp"

namespace karyon::test {

/// The cells, the bins, and then the underflow, overflow and NaN of each axis.
template <class Total>
struct Shown {
  std::vector<Total> cells;
  std::vector<Total> bins;
  std::vector<Total> misses;

  bool operator==(const Shown&) const = default;
};

template <class Bins, class PerAxis>
auto shown(const Bins& cells, const Bins& bins, const std::array<PerAxis, 3>& misses) {
  Shown<typename Bins::non_const_value_type> result{fetched(cells), fetched(bins), {}};
  for (const PerAxis& side : misses) {
    for (const auto total : fetched(side)) result.misses.push_back(total);
  }
  return result;
}

template <class Accumulating>
auto shown_counts(const Accumulating& h) {
  return shown(h.cells(), h.counts(), std::array{h.underflow(), h.overflow(), h.nan()});
}

template <class Accumulating>
auto shown_sums(const Accumulating& h) {
  return std::pair(shown(h.cells(), h.sums(), std::array{h.underflow(), h.overflow(), h.nan()}),
                   shown(h.cell_squares(), h.squares(),
                         std::array{h.underflow_squares(), h.overflow_squares(), h.nan_squares()}));
}

/// Its sums are exact in any order while the weights are small integers.
class HistogramModel {
 public:
  explicit HistogramModel(const std::vector<Axis>& axes, int weights = 1)
      : axes_(axes), weights_(weights) {
    std::size_t cells = weights;
    std::size_t bins = weights;
    for (const Axis& axis : axes) {
      finders_.emplace_back(axis);
      cells *= axis.bins() + 2;
      bins *= axis.bins();
    }
    sums.first = sums.second = {Sums(cells), Sums(bins), Sums(3 * axes.size() * weights)};
  }

  void add(const std::vector<double>& coordinates, double weight = 1, int which = 0) {
    using Finder = reference::BinFinder;
    std::size_t cell = 0;
    std::size_t bin = 0;
    int miss = -1;
    bool has_nan = false;
    for (int d = 0; d < std::ssize(axes_); ++d) {
      const int bins = axes_[d].bins();
      const int found = finders_[d](coordinates[d]);
      if (found < 0 && miss < 0) miss = (-1 - found) * static_cast<int>(axes_.size()) + d;
      has_nan |= found == Finder::nan;
      cell = cell * (bins + 2) + (found == Finder::overflow ? bins + 1 : found + 1);
      bin = bin * bins + found;
    }
    for (const auto& [plane, term] :
         {std::pair(&sums.first, weight), {&sums.second, weight * weight}}) {
      if (!has_nan) plane->cells[cell * weights_ + which] += term;
      (miss < 0 ? plane->bins[bin * weights_ + which] : plane->misses[miss * weights_ + which]) +=
          term;
    }
  }

  /// Where every weight was 1 or -1.
  [[nodiscard]] Shown<std::uint64_t> counts() const {
    const auto& [cells, bins, misses] = sums.second;
    return {
        {cells.begin(), cells.end()}, {bins.begin(), bins.end()}, {misses.begin(), misses.end()}};
  }

  std::pair<Shown<double>, Shown<double>> sums;  ///< and squares

 private:
  std::vector<Axis> axes_;
  std::vector<reference::BinFinder> finders_;
  int weights_;
};

}  // namespace karyon::test
