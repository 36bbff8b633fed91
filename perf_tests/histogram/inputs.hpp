#pragma once

#include <karyon/reference/histogram.hpp>

#include <algorithm>
#include <span>

#include "common/arrays.hpp"
#include "histogram/shape.hpp"

namespace karyon::check {

/// The samples of a histogram, as (rows, samples) for each axis, and the right totals. They lie on
/// [-6, 6], or on its exponential, or for an integer type on [0, bins).
template <class T>
class HistogramInputs : public HistogramShape {
 public:
  explicit HistogramInputs(const HistogramShape& shape)
      : HistogramShape(shape),
        weights({1, use == HistogramUse::weighted ? size : 0}, layout),
        axis(make_axis()) {
    const Index row_count = std::max<Index>(rows, 1);
    const Index row_size = size / row_count;
    const Index most = distribution == Distribution::sorted ? 1 << 20
                       : cells() > 1 << 20                  ? 8000009
                                                            : 1000003;
    Repeat along{std::min(row_size, most)};
    if (distribution == Distribution::sorted) along.hold = (row_size - 1) / along.size + 1;
    const Repeat down{std::min<Index>(row_count, 7)};

    std::vector<std::vector<T>> patterns;
    for (int d = 0; d < axes; ++d) {
      patterns.push_back(draw<T>(down.size * along.size, d + 1));
      samples.emplace_back(std::vector{row_count, row_size}, layout)
          .fill({{down, along}, patterns[d]});
    }
    const auto weight_pattern = draw<float>(weights.span() > 0 ? along.size : 0, 4);
    if (weights.span() > 0) weights.fill({{{1}, along}, weight_pattern});
    if (edges == Edges::fitted) {
      const Index used = std::min((row_size - 1) / along.hold + 1, along.size);
      const auto [least, greatest] = std::ranges::minmax(std::span(patterns[0]).first(used));
      const double margin = least == greatest ? 0.5 : 0;
      axis = UniformAxis(bins, least - margin, greatest + margin);
    }
    find_totals(patterns, weight_pattern, along, row_size);
  }

  std::vector<Array<T>> samples;
  Array<float> weights;
  Axis axis;
  Answers<std::uint64_t> counts_expected;  ///< (rows, cells)
  Answers<double> sums_expected;           ///< the sums, and then their squares

 private:
  [[nodiscard]] double integer_range() const {
    return std::min<double>(bins, static_cast<double>(std::numeric_limits<T>::max()) + 1);
  }

  [[nodiscard]] Axis make_axis() const {
    constexpr bool integers = std::is_integral_v<T>;
    const double lo = integers ? 0 : -6;
    const double hi = integers ? integer_range() : 6;
    if (edges == Edges::logarithmic) return LogAxis(bins, std::exp(lo), std::exp(hi));
    if (edges != Edges::random)
      return integers && hi == bins ? IntegerAxis(0, bins) : Axis(bins, lo, hi);
    Random random(3);
    std::vector<double> places(bins + 1);
    for (int k = 1; k <= bins; ++k)
      places[k] = places[k - 1] + 1e-3 + std::exponential_distribution()(random);
    for (double& place : places) place = lo + (hi - lo) * (place / places.back());
    return VariableAxis(places);
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> draw(Index length, int seed) const {
    Random random(seed);
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform(-6, 6);
    std::vector<Number> values(length);
    for (Number& value : values) {
      double x = distribution == Distribution::uniform ? uniform(random) : normal(random);
      if (distribution == Distribution::equal) x = 0.7;
      if (distribution == Distribution::tenths) x = std::round(10 * x) / 10;
      if (edges == Edges::logarithmic) x = std::exp(x);
      value = static_cast<Number>(std::is_integral_v<Number> ? (x + 6) / 12 * integer_range() : x);
    }
    if (distribution == Distribution::sorted) std::ranges::sort(values);
    return values;
  }

  void find_totals(const std::vector<std::vector<T>>& patterns,
                   const std::vector<float>& weight_pattern, Repeat along, Index row_size) {
    const reference::BinFinder find(axis);
    const Index pattern_rows = std::ssize(patterns[0]) / along.size;
    const Index round = along.size * along.hold;
    counts_expected = {
        {{{pattern_rows}, {cells()}}, std::vector<std::uint64_t>(pattern_rows * cells())}};
    std::vector<long double> sums(weights.span() > 0 ? 2 * cells() : 0);
    for (Index i = 0; i < std::ssize(patterns[0]); ++i) {
      Index cell = i / along.size;
      for (int d = 0; d < axes && cell >= 0; ++d) {
        const int bin = find(patterns[d][i]);
        cell = bin < 0 ? -1 : cell * bins + bin;
      }
      if (cell < 0) continue;
      const Index times =
          row_size / round * along.hold +
          std::clamp<Index>(row_size % round - i % along.size * along.hold, 0, along.hold);
      counts_expected.values[cell] += times;
      if (sums.empty()) continue;
      const long double weight = weight_pattern[i];
      sums[cell] += times * weight;
      sums[cells() + cell] += times * weight * weight;
    }
    if (sums.empty()) return;
    sums_expected = {{{{2}, {cells()}}, {sums.begin(), sums.end()}}};
    sums_expected.scale = {largest_magnitude(sums_expected.values)};
  }
};

}  // namespace karyon::check
