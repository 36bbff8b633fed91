// From the bins of a sample's coordinates to its cell.
#pragma once

#include <karyon/histogram/detail/binning.hpp>

namespace karyon::detail {

/// A histogram's cells in C order, and then those for the samples that are in none of them.
using Cell = std::uint32_t;

/// Past every cell.
inline constexpr Cell no_cell = ~Cell{0};

/// The axes of a histogram.
struct Grid {
  static constexpr int max_rank = 6;
  static constexpr std::int64_t max_cells = std::int64_t{1} << 31;

  /// How a coordinate misses its axis.
  enum Side { below, above, nan, sides };

  /// A sample's cell so far, and a bit for each side of each axis on which it has missed.
  struct Place {
    Cell cell = 0;
    std::uint32_t misses = 0;
  };

  int rank = 0;
  int margin = 0;  ///< 1 where each axis has a flow cell at both ends
  Cell cells = 0;
  Binning axis[max_rank] = {};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell extent(int d) const {
    return axis[d].bins + 2 * margin;
  }

  /// A stray is a sample with a NaN, or without flow cells any that misses. It is counted under its
  /// first miss.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell stray_cell(int d, Side side) const {
    return cells + sides * d + side;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell size() const { return cells + sides * rank; }

  /// The bits of Place::misses that make a sample a stray.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t stray_misses() const {
    constexpr std::uint32_t each_axis = 0b001'001'001'001'001'001;
    return margin == 0 ? ~0U : each_axis << nan;
  }

  /// The cell of a position on the only axis, from the bin that Binning gives it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell only_cell(double x, int bin) const {
    const Cell inside = x >= axis[0].lo ? bin + margin : only_cell(below);
    return x <= axis[0].hi ? inside : x > axis[0].hi ? only_cell(above) : only_cell(nan);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell only_cell(Side side) const {
    return margin == 0 || side == nan ? stray_cell(0, side) : side == below ? 0 : cells - 1;
  }

  /// Takes in the bin on axis d.
  KOKKOS_FORCEINLINE_FUNCTION void refine(Place& place, int d, int bin) const {
    place.cell = place.cell * extent(d) + bin + margin;
  }

  /// Notes a miss on axis d, and returns what stands for the bin.
  KOKKOS_FORCEINLINE_FUNCTION int miss(Place& place, int d, Side side) const {
    place.misses |= 1U << (sides * d + side);
    return side == below ? -1 : axis[d].bins;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cell_at(Place place) const {
    if ((place.misses & stray_misses()) == 0) return place.cell;
    return cells + Kokkos::Experimental::countr_zero_builtin(place.misses);
  }

  /// Takes in the position on axis d. Under fast-math, no comparison can be trusted with a NaN.
  KOKKOS_FORCEINLINE_FUNCTION void refine_by(Place& place, int d, double x) const {
    const Binning& along = axis[d];
    if (const Binning::Guess found = along.guess(x); along.trusts(found))
      return refine(place, d, static_cast<int>(found.bin));
    if (along.period != 0) x = along.wrapped(x);
    if (is_nan(x)) return refine(place, d, miss(place, d, nan));
    if (x >= along.lo && x <= along.hi) return refine(place, d, along.bin(x));
    refine(place, d, miss(place, d, x < along.lo ? below : above));
  }
};

}  // namespace karyon::detail
