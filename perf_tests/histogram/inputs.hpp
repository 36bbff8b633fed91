#pragma once

#include <karyon/reference/histogram.hpp>

#include <algorithm>
#include <span>

#include "common/arrays.hpp"
#include "histogram/shape.hpp"

namespace karyon::check {

/// The samples of a histogram, as (rows or lines, samples) for each axis, and the right totals.
/// They lie on [-6, 6], or on its exponential, or for an integer type on [0, bins).
template <class T>
class HistogramInputs : public HistogramShape {
 public:
  explicit HistogramInputs(const HistogramShape& shape)
      : HistogramShape(shape),
        mask(extents(masked), layout),
        narrow_weights(extents(keeps != Keeps::counts && !double_weights, weights_per_sample),
                       layout),
        wide_weights(extents(double_weights, weights_per_sample), layout),
        axis(make_axis()) {
    const Index line_count = std::max(rows, lines);
    const Index line = size / line_count;
    const Index most = distribution == Distribution::sorted ? 1 << 20
                       : cells() > 1 << 20                  ? 8000009
                                                            : 1000003;
    along_ = {std::min(line, most / weights_per_sample | 1)};
    if (distribution == Distribution::sorted) along_.hold = (line - 1) / along_.size + 1;
    down_ = {std::min(line_count, rows > 0 ? 7 : most / weights_per_sample / along_.size | 1)};
    const Index pattern_size = down_.size * along_.size;

    Patterns patterns;
    for (int d = 0; d < axes; ++d) {
      patterns.samples.push_back(draw<T>(pattern_size, d + 1));
      samples.emplace_back(extents(true), layout).fill({{down_, along_}, patterns.samples[d]});
    }
    if (keeps != Keeps::counts) {
      patterns.weights = draw_weights(pattern_size * weights_per_sample);
      const std::vector<Repeat> repeats{down_, along_, {weights_per_sample}};
      if (!double_weights) narrow_weights.fill(Pattern<float>{repeats, patterns.weights});
      if (double_weights)
        wide_weights.fill(
            Pattern<double>{repeats, {patterns.weights.begin(), patterns.weights.end()}});
    }
    if (masked) {
      Random random(9);
      for (Index i = 0; i < pattern_size; ++i) patterns.mask.push_back(random() % 4 != 0 ? 1 : 0);
      mask.fill(Pattern<std::uint8_t>{{down_, along_}, patterns.mask});
    }
    if (edges == Edges::fitted) {
      const Index used = std::min((line - 1) / along_.hold + 1, along_.size);
      const auto [least, greatest] =
          std::ranges::minmax(std::span(patterns.samples[0]).first(used));
      const double margin = least == greatest ? 0.5 : 0;
      axis = UniformAxis(bins, least - margin, greatest + margin);
    }
    find_totals(patterns);
  }

  std::vector<Array<T>> samples;
  Array<std::uint8_t> mask;
  Array<float> narrow_weights;  ///< or a profile's values
  Array<double> wide_weights;
  Axis axis;
  Answers<std::uint64_t> counts_expected;  ///< (rows, cells)
  /// The sums and then their squares; or a profile's means and then its variances, with 0 for NaN.
  Answers<double> sums_expected;

 private:
  struct Patterns {
    std::vector<std::vector<T>> samples;
    std::vector<float> weights;
    std::vector<std::uint8_t> mask;
  };

  /// With a count of weights, there is a third extent where a sample has several.
  [[nodiscard]] std::vector<Index> extents(bool present, int weights = 1) const {
    const Index line_count = std::max(rows, lines);
    std::vector<Index> result{line_count, present ? size / line_count : 0};
    if (weights > 1) result.push_back(weights);
    return result;
  }

  [[nodiscard]] std::vector<float> draw_weights(Index length) const {
    if (keeps != Keeps::exact_sums) return draw<float>(length, 7);
    Random random(7);
    std::vector<float> weights(length);
    for (float& weight : weights)
      weight = std::exp2(std::uniform_real_distribution<float>(-10, 10)(random));
    return weights;
  }

  [[nodiscard]] double integer_range() const {
    return std::min<double>(bins, static_cast<double>(std::numeric_limits<T>::max()) + 1);
  }

  [[nodiscard]] Axis make_axis() const {
    constexpr bool integers = std::is_integral_v<T>;
    const double lo = integers ? 0 : -6;
    const double hi = integers ? integer_range() : 6;
    if (edges == Edges::logarithmic) return LogAxis(bins, std::exp(lo), std::exp(hi));
    if (edges == Edges::periodic) return PeriodicAxis(bins, (3 * lo + hi) / 4, (lo + 3 * hi) / 4);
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

  /// How often an array of `length` has cell `i` of its pattern.
  static Index times_of(Index i, Repeat repeat, Index length) {
    const Index round = repeat.size * repeat.hold;
    return length / round * repeat.hold +
           std::clamp<Index>(length % round - i * repeat.hold, 0, repeat.hold);
  }

  void find_totals(const Patterns& patterns) {
    const reference::BinFinder find(axis);
    const Index histograms = rows > 0 ? down_.size : 1;
    counts_expected = {
        {{{histograms}, {cells()}}, std::vector<std::uint64_t>(histograms * cells())}};
    std::vector<long double> sums(keeps == Keeps::counts ? 0 : 2 * cells());
    for (Index i = 0; i < std::ssize(patterns.samples[0]); ++i) {
      const Index line = i / along_.size;
      Index cell = masked && patterns.mask[i] == 0 ? -1 : rows > 0 ? line : 0;
      for (int d = 0; d < axes && cell >= 0; ++d) {
        const int bin = find(patterns.samples[d][i]);
        cell = bin < 0 ? -1 : cell * bins + bin;
      }
      if (cell < 0) continue;
      const Index times = times_of(i % along_.size, along_, size / std::max(rows, lines)) *
                          (rows > 0 ? 1 : times_of(line, down_, lines));
      counts_expected.values[cell] += times;
      for (int k = 0; k < weights_per_sample && !sums.empty(); ++k) {
        const long double weight = patterns.weights[i * weights_per_sample + k];
        sums[cell * weights_per_sample + k] += times * weight;
        sums[cells() + cell * weights_per_sample + k] += times * weight * weight;
      }
    }
    if (sums.empty()) return;
    for (Index cell = 0; keeps == Keeps::profile && cell < cells(); ++cell) {
      const long double count = counts_expected.values[cell];
      const long double mean = count > 0 ? sums[cell] / count : 0;
      sums[cells() + cell] =
          count > 1 ? (sums[cells() + cell] - sums[cell] * mean) / (count - 1) : 0;
      sums[cell] = mean;
    }
    sums_expected = {{{{2}, {cells()}}, {sums.begin(), sums.end()}}};
    sums_expected.scale = {std::max(largest_magnitude(sums_expected.values), 1.0)};
  }

  Repeat along_;
  Repeat down_;
};

}  // namespace karyon::check
