#include "histogram/edges.hpp"

#include <bit>
#include <cfloat>
#include <span>
#include <utility>

#include "histogram/resident_tables.hpp"

namespace karyon::detail {
namespace {

struct Guide {
  Binning binning;
  std::vector<std::uint32_t> entries;
  Index cost = 0;  ///< the extra comparisons for one sample in each bin

  /// `inner` are the edges between two bins.
  Guide(const Binning& axis, std::span<const double> inner, bool by_exponent) : binning(axis) {
    binning.guide_by_exponent = by_exponent;
    binning.guide_size = 2 * axis.bins;
    binning.scale = 1;
    if (inner.size() > 1) {
      binning.guide_start = binning.guide_coordinate(inner.front());
      const double span = binning.guide_coordinate(inner.back()) - binning.guide_start;
      // Neither 0 nor infinite, so that no sample has a NaN for its place.
      binning.scale = std::clamp((binning.guide_size - 1) / span, DBL_MIN, DBL_MAX);
    }
    entries.resize(binning.guide_size);
    for (const double edge : inner) ++entries[binning.guide_index(edge)];
    std::uint32_t first_bin = 0;
    for (std::uint32_t& entry : entries) {
      const std::uint32_t edges_here = entry;
      const auto depth = static_cast<std::uint32_t>(std::bit_width(edges_here / 2));
      entry = first_bin << Binning::depth_bits | depth;
      first_bin += edges_here;
      cost += Index{edges_here} * depth;
    }
  }
};

}  // namespace

std::optional<int> first_empty_bin(int bins, double lo, double hi) {
  const Binning axis{.lo = lo, .step = (hi - lo) / bins};
  if (edges_stay_near(lo, hi, axis.step)) return std::nullopt;
  for (int k = 0; k < bins; ++k) {
    if (axis.uniform_edge(k) >= (k + 1 == bins ? hi : axis.uniform_edge(k + 1))) return k;
  }
  return std::nullopt;
}

EdgeTable::EdgeTable(std::vector<double> increasing) : edges(std::move(increasing)) {
  const auto bins = static_cast<int>(edges.size() - 1);
  edges.insert(edges.end(), 2, HUGE_VAL);
  const Binning axis{.rule = Binning::Rule::guided,
                     .bins = bins,
                     .lo = edges.front(),
                     .hi = edges[bins],
                     .edges = edges.data()};
  const auto inner = std::span(edges).subspan(1, bins - 1);
  Guide best(axis, inner, false);
  if (best.cost > 0 && inner.front() > 0) {
    Guide logarithmic(axis, inner, true);
    if (logarithmic.cost < best.cost) best = std::move(logarithmic);
  }
  guide = std::move(best.entries);
  binning = best.binning;
  binning.guide = guide.data();
}

EdgeTable::~EdgeTable() { drop_resident_tables(binning); }

}  // namespace karyon::detail
