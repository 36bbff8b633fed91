// The edges of axes: which rule finds a sample's bin among them, and the tables that it needs.
#pragma once

#include <karyon/detail/strided.hpp>
#include <karyon/histogram/detail/binning.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/checks.hpp"

namespace karyon::detail {

inline void check_bin_count(const Checks& check, std::int64_t bins, int most) {
  check.require(bins >= 1 && bins <= most, "bins is ", bins, "; expected 1 to ", most);
}

/// Whether rounding moves no uniform edge by more than a quarter of a bin.
inline bool edges_stay_near(double lo, double hi, double step) {
  return step >= 0x1p-1000 && step >= 0x1p-49 * std::max(std::abs(lo), std::abs(hi));
}

/// The first bin of a uniform axis whose edges do not increase.
std::optional<int> first_empty_bin(int bins, double lo, double hi);

template <class AnyAxis>
auto all_edges(const AnyAxis& axis) {
  std::vector<decltype(axis.edge(0))> edges(static_cast<std::size_t>(axis.bins()) + 1);
  for (int k = 0; k <= axis.bins(); ++k) edges[k] = axis.edge(k);
  return edges;
}

/// Edges that increase, and a guide to them that takes no more memory than they do.
struct EdgeTable {
  explicit EdgeTable(std::vector<double> increasing);
  EdgeTable(const EdgeTable&) = delete;
  EdgeTable& operator=(const EdgeTable&) = delete;
  ~EdgeTable();

  std::vector<double> edges;  ///< and two more, which a search on the host may look at
  std::vector<std::uint32_t> guide;
  Binning binning;
};

}  // namespace karyon::detail
