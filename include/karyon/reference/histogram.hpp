#pragma once

#include <karyon/histogram/uniform_axis.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace karyon::reference {

/// The loop that defines karyon::histogram, on host Views. It checks nothing.
template <class Samples, class Counts>
void histogram(const Samples& samples, const UniformAxis& axis, const Counts& counts) {
  std::vector<double> lower_edges;
  for (int k = 0; k < axis.bins(); ++k) {
    lower_edges.push_back(axis.edge(k));
    counts(k) = 0;
  }
  for (std::size_t i = 0; i < samples.extent(0); ++i) {
    const double x = samples(i);
    if (x >= axis.lo() && x <= axis.hi()) {
      const auto above = std::upper_bound(lower_edges.begin(), lower_edges.end(), x);
      counts(above - lower_edges.begin() - 1) += 1;
    }
  }
}

}  // namespace karyon::reference
