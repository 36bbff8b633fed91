#pragma once

#include <karyon/histogram.hpp>
#include <karyon/reference/histogram.hpp>

#include <algorithm>
#include <span>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

enum class Shape { normal, uniform, sorted, equal, tenths };

/// Samples on [-6, 6], or for an integer type on [0, bins).
struct HistogramCase {
  Index size;
  int bins;
  Shape shape = Shape::normal;
  bool fitted = false;   ///< the range comes from a reduction
  bool edges = false;    ///< the bins have random widths
  bool weights = false;  ///< then the sums and their squares are checked
  bool plane = false;    ///< two axes of `bins` bins each
  Index rows = 0;        ///< if not 0, the samples are that many rows
  bool left = false;     ///< of LayoutLeft
  bool filler = false;   ///< a kernel of the workload's own fills an accumulating histogram
  HistogramMethod method = HistogramMethod::automatic;
};

/// The inputs of a case, and its answers. The error is in counts.
template <class T>
class HistogramInputs : public Workload {
 public:
  explicit HistogramInputs(const HistogramCase& spec)
      : what(spec),
        samples(make_buffer<T>(spec.size)),
        others(make_buffer<T>(spec.plane || spec.weights ? spec.size : 0)),
        axis(make_axis()) {
    const Index row_size = spec.rows > 0 ? spec.size / spec.rows : 0;
    const Index length = pattern_length(row_size);
    const std::vector<T> pattern = draw(length, 1);
    const std::vector<T> other_pattern = draw(others.size() > 0 ? length : 0, 2);
    repeat(pattern, samples,
           {row_size > 0 ? row_size : length, spec.left || spec.shape == Shape::sorted});
    if (others.size() > 0) repeat(other_pattern, others);
    if (spec.fitted) {
      const auto [least, greatest] = std::minmax_element(pattern.begin(), pattern.end());
      axis = UniformAxis(spec.bins, *least, *greatest);
    }
    const std::vector<double> right = row_size > 0 ? answers_of_rows(pattern, row_size)
                                                   : answers_of_repeats(pattern, other_pattern);
    answers = spec.weights ? Answers::relative_to_largest(right) : Answers::exact(right);
    tolerance = spec.weights ? static_cast<double>(spec.size) * 0x1p-53 : 0;
    items = static_cast<double>(spec.size);
    item_name = "samples";
    cost.bytes = items * sizeof(T) * (spec.fitted || others.size() > 0 ? 2 : 1) + 8.0 * cells();
  }

  [[nodiscard]] Index cells() const {
    return Index{what.bins} *
           (what.plane ? what.bins : std::max<Index>(what.rows, what.weights ? 2 : 1));
  }

  /// For a peer that rounds: a few samples may land beside their bin, or all that share an edge.
  [[nodiscard]] double inexact_tolerance() const {
    return items * (what.shape == Shape::tenths ? 0.05 : 1e-4);
  }

  HistogramCase what;
  Buffer<T> samples;
  Buffer<T> others;  ///< the second coordinate, or the weights
  Axis axis;
  Answers answers;

 private:
  [[nodiscard]] Axis make_axis() const {
    if (std::is_integral_v<T>) return IntegerAxis(0, what.bins);
    if (!what.edges) return UniformAxis(what.bins, -6, 6);
    Random random(3);
    std::vector<double> edges = uniform_values(random, what.bins + 1, -6.0, 6.0);
    std::sort(edges.begin(), edges.end());
    return VariableAxis(edges);
  }

  /// Sorted samples repeat each value in turn, rows repeat a few rows, and others the whole
  /// pattern.
  [[nodiscard]] Index pattern_length(Index row_size) const {
    if (what.shape == Shape::sorted) return 1 << 20;
    if (row_size > 0) return row_size * std::min<Index>(what.rows, 7);
    return std::min<Index>(what.size, what.bins > 1 << 20 ? 8000009 : 1000003);
  }

  [[nodiscard]] std::vector<T> draw(Index length, int seed) const {
    Random random(seed);
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform(-6, 6);
    std::vector<T> values(length);
    for (T& value : values) {
      double x = what.shape == Shape::uniform ? uniform(random) : normal(random);
      if (what.shape == Shape::equal) x = 0.7;
      if (what.shape == Shape::tenths) x = std::round(10 * x) / 10;
      value = static_cast<T>(std::is_integral_v<T> ? (x + 6) / 12 * what.bins : x);
    }
    if (what.shape == Shape::sorted) std::sort(values.begin(), values.end());
    return values;
  }

  [[nodiscard]] std::vector<double> answers_of_rows(const std::vector<T>& x, Index row_size) const {
    std::vector<double> all;
    for (auto row = x.begin(); row != x.end(); row += row_size) {
      const std::vector<double> counts = answer({row, row + row_size}, {}, row_size);
      all.insert(all.end(), counts.begin(), counts.end());
    }
    return all;
  }

  [[nodiscard]] std::vector<double> answers_of_repeats(const std::vector<T>& x,
                                                       const std::vector<T>& y) const {
    const Index repeats = what.size / std::ssize(x);
    const std::vector<double> once = answer(x, y, std::ssize(x));
    std::vector<double> total = answer(x, y, what.size % std::ssize(x));
    for (std::size_t i = 0; i < total.size(); ++i)
      total[i] += static_cast<double>(repeats) * once[i];
    return total;
  }

  /// For the first `length` samples.
  [[nodiscard]] std::vector<double> answer(const std::vector<T>& x, const std::vector<T>& y,
                                           Index length) const {
    const int bins = what.bins;
    std::vector<double> found(what.rows > 0 ? bins : cells());
    const auto first = [&](const std::vector<T>& all) { return host_array<const T*>(all, length); };
    if (what.plane) {
      reference::histogram(first(x), axis, first(y), axis, host_array<double**>(found, bins, bins));
    } else if (what.weights) {
      const std::span squares(found.data() + bins, bins);
      reference::weighted_histogram(first(x), axis, first(y), host_array<double*>(found, bins),
                                    host_array<double*>(squares, bins));
    } else {
      reference::histogram(first(x), axis, host_array<double*>(found, bins));
    }
    return found;
  }
};

}  // namespace karyon::check
