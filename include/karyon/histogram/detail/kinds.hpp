// What a histogram keeps in each cell: a total in each of a few planes. Storage and merging know no
// more of a kind than these members.
#pragma once

#include <karyon/detail/compiler.hpp>

#include <cstdint>

namespace karyon::detail {

struct Counting {
  using Total = std::uint64_t;
  using Partial = std::uint32_t;  ///< holds what one pass adds
  static constexpr int planes = 1;
  static constexpr bool weighted = false;  ///< whether a column of weights follows the samples
  static constexpr const char* name = "karyon::Histogram";

  /// What one sample adds to a plane.
  KOKKOS_FORCEINLINE_FUNCTION static Partial term(int /*plane*/, double /*weight*/) { return 1; }
};

/// The sums of the weights, and of their squares.
struct Weighing {
  using Total = double;
  using Partial = double;
  static constexpr int planes = 2;
  static constexpr bool weighted = true;
  static constexpr const char* name = "karyon::WeightedHistogram";

  KOKKOS_FORCEINLINE_FUNCTION static Partial term(int plane, double weight) {
    return plane == 0 ? weight : weight * weight;
  }
};

template <class Kind>
using TotalOf = typename Kind::Total;

}  // namespace karyon::detail
