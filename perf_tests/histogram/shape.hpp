#pragma once

#include <karyon/histogram/options.hpp>

#include "common/catalogue.hpp"

namespace karyon::check {

enum class Distribution { normal, uniform, sorted, equal, tenths };

/// Uniform edges are those of an IntegerAxis for integers that can reach all bins.
enum class Edges { uniform, fitted, random, logarithmic, periodic };

/// What each bin keeps. The weights of exact sums are spread evenly over 20 binary exponents.
enum class Keeps { counts, weights, exact_sums, many_weights, profile };

/// How the samples reach the histogram. The last two take one axis of floats.
enum class Feed { one_shot, fill, filler, loop };

struct HistogramShape {
  Index size;
  int bins;  ///< of each axis
  Distribution distribution = Distribution::normal;
  Edges edges = Edges::uniform;
  Keeps keeps = Keeps::counts;
  Feed feed = keeps == Keeps::counts ? Feed::one_shot : Feed::fill;
  int axes = 1;     ///< up to 3, or 6 for a fill of counts
  Index rows = 0;   ///< if not 0, the samples of a one-shot call on one axis are that many rows
  Index lines = 1;  ///< of the field that a fill takes
  bool masked = false;
  int weights_per_sample = 1;
  bool double_weights = false;
  Layout layout = Layout::right;
  HistogramMethod method = HistogramMethod::automatic;
  bool restarts = false;  ///< after a fill with weights, from its own snapshot

  /// One contiguous column, which is all that the peers take.
  [[nodiscard]] bool is_column() const {
    return axes == 1 && rows == 0 && lines == 1 && !masked &&
           (layout == Layout::right || layout == Layout::padded) &&
           method == HistogramMethod::automatic;
  }
  [[nodiscard]] bool is_plain() const { return keeps == Keeps::counts && is_column(); }
  [[nodiscard]] bool has_edge_table() const {
    return edges == Edges::random || edges == Edges::logarithmic;
  }
  [[nodiscard]] Index cells() const {
    Index product = weights_per_sample;
    for (int d = 0; d < axes; ++d) product *= bins;
    return product;
  }
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry histogram_entry(Size size, const HistogramShape& shape);

}  // namespace karyon::check
