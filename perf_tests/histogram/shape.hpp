#pragma once

#include <karyon/histogram/options.hpp>

#include "common/catalogue.hpp"

namespace karyon::check {

enum class Distribution { normal, uniform, sorted, equal, tenths };

/// Uniform edges are those of an IntegerAxis for integers that can reach all bins.
enum class Edges { uniform, fitted, random, logarithmic };

enum class HistogramUse {
  one_shot,
  accumulated,
  weighted,  ///< then the sums and their squares are checked
  filler     ///< from a kernel of the workload's own, on one axis
};

struct HistogramShape {
  Index size;
  int bins;  ///< of each axis
  Distribution distribution = Distribution::normal;
  Edges edges = Edges::uniform;
  HistogramUse use = HistogramUse::one_shot;
  int axes = 1;
  Index rows = 0;  ///< if not 0, the samples of a one-shot call on one axis are that many rows
  Layout layout = Layout::right;
  HistogramMethod method = HistogramMethod::automatic;

  /// One call on one contiguous column, which is all that the peers take.
  [[nodiscard]] bool is_plain() const {
    return use == HistogramUse::one_shot && axes == 1 && rows == 0 && layout == Layout::right &&
           method == HistogramMethod::automatic;
  }
  [[nodiscard]] Index cells() const {
    return Index{bins} * (axes > 1 ? bins : 1) * (axes > 2 ? bins : 1);
  }
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry histogram_entry(Size size, const HistogramShape& shape);

}  // namespace karyon::check
