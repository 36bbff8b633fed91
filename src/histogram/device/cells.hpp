// How a GPU thread finds the cells of a batch.
#pragma once

#include "histogram/device/batch.hpp"

namespace karyon::detail::histogram_kernels {

/// What a kernel is compiled to know of its points. The more, the fewer its instructions.
enum class Specialisation {
  general,
  one_axis,          ///< and flat rows, with no mask
  uniform_floats,    ///< flat rows of floats on uniform axes, with no mask
  one_uniform_float  ///< both
};

template <Specialisation For>
inline constexpr bool knows_floats =
    For == Specialisation::uniform_floats || For == Specialisation::one_uniform_float;
template <Specialisation For>
inline constexpr bool knows_one_axis =
    For == Specialisation::one_axis || For == Specialisation::one_uniform_float;

template <Specialisation For, int Packets = 2>
using BatchFor =
    std::conditional_t<For == Specialisation::general, FieldBatch<Packets>, Batch<Packets>>;

template <Specialisation For>
bool describes(const Points& points) {
  bool holds = points.flat && points.variations == 0 && !points.column[Operands::mask].is_given() &&
               (!knows_one_axis<For> || points.grid.rank == 1);
  for (int d = 0; knows_floats<For> && d < points.grid.rank; ++d) {
    const Binning& axis = points.grid.axis[d];
    holds &= points.column[d].type == Column::Type::f32 &&
             axis.rule == Binning::Rule::nearest_edge && axis.origin == 0 && axis.period == 0;
  }
  return holds;
}

/// Calls `function` with the first that describes the points, or else with the last, as a
/// std::integral_constant.
template <Specialisation First, Specialisation... Others, class Function>
void with_specialisation(const Points& points, const Function& function) {
  if constexpr (sizeof...(Others) > 0) {
    if (!describes<First>(points)) return with_specialisation<Others...>(points, function);
  }
  function(std::integral_constant<Specialisation, First>{});
}

/// Replaces each element by `function` of it, whose code is there only once. The array moves up by
/// one on each turn, and so stays in registers.
template <class T, int Size, class Function>
KOKKOS_FORCEINLINE_FUNCTION void transform_compactly(T (&array)[Size], const Function& function) {
  KARYON_NO_UNROLL
  for (int turn = 0; turn < Size; ++turn) {
    const T result = function(array[0]);
    KARYON_UNROLL
    for (int k = 1; k < Size; ++k) array[k - 1] = array[k];
    array[Size - 1] = result;
  }
}

/// Calls `take(k, x, bin)` with each position on axis d, and the bin that Binning gives it.
template <Specialisation For, class AnyBatch, class Take>
KOKKOS_FORCEINLINE_FUNCTION void find_bins(const Points& points, int d, const AnyBatch& batch,
                                           const Take& take) {
  using Rule = Binning::Rule;
  const Binning& axis = points.grid.axis[d];
  if constexpr (knows_floats<For>) {
    batch.template read<float>(
        points.column[d], [&](int k, double x) { take(k, x, axis.bin<Rule::nearest_edge>(x)); });
  } else {
    double x[AnyBatch::size];
    read_any_type(batch, points.column[d],
                  [&](int k, auto sample) { x[k] = axis.position(sample); });
    if (axis.period != 0)
      transform_compactly(x, [&](double position) { return axis.wrapped(position); });
    const auto take_all = [&](auto rule) {
      KARYON_UNROLL
      for (int k = 0; k < AnyBatch::size; ++k) take(k, x[k], axis.bin<decltype(rule)::value>(x[k]));
    };
    if (axis.rule == Rule::nearest_edge)
      return take_all(std::integral_constant<Rule, Rule::nearest_edge>{});
    if (axis.rule == Rule::guided) return take_all(std::integral_constant<Rule, Rule::guided>{});
    take_all(std::integral_constant<Rule, Rule::bisection>{});
  }
}

template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void bin_on_all_axes(const Points& points, const AnyBatch& batch,
                                                 Cell* cells) {
  const Grid& grid = points.grid;
  if (knows_one_axis<For> || (knows_floats<For> && grid.rank == 1))
    return find_bins<For>(points, 0, batch,
                          [&](int k, double x, int bin) { cells[k] = grid.only_cell(x, bin); });
  Grid::Place places[AnyBatch::size] = {};
  KARYON_NO_UNROLL
  for (int d = 0; d < grid.rank; ++d) {
    const Binning& axis = grid.axis[d];
    const std::uint32_t first_side = 1U << Grid::sides * d;
    find_bins<For>(points, d, batch, [&](int k, double x, int bin) {
      // A NaN fails both comparisons, which leaves the bit after theirs.
      const bool from_lo = x >= axis.lo;
      const bool to_hi = x <= axis.hi;
      const std::uint32_t side = from_lo ? first_side << Grid::above
                                 : to_hi ? first_side << Grid::below
                                         : first_side << Grid::nan;
      if (!from_lo || !to_hi) places[k].misses |= side;
      grid.refine(places[k], d, from_lo ? (to_hi ? bin : axis.bins) : -1);
    });
  }
  std::uint32_t misses = 0;
  KARYON_UNROLL
  for (int k = 0; k < AnyBatch::size; ++k) {
    cells[k] = places[k].cell;
    misses |= places[k].misses;
  }
  if ((misses & grid.stray_misses()) == 0) return;
  KARYON_UNROLL
  for (int k = 0; k < AnyBatch::size; ++k) cells[k] = grid.cell_at(places[k]);
}

/// The cell of each sample of the batch, and one that is not kept for those absent or masked.
template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void find_cells(const Points& points, const AnyBatch& batch,
                                            Cell* cells) {
  constexpr bool general = For == Specialisation::general;
  if (general && points.variations > 0) {
    batch.template read<Cell>(points.column[0], [&](int k, Cell cell) { cells[k] = cell; });
    if (points.variations > 1) {
      batch.template read<Cell>(points.column[1], [&](int k, Cell number) {
        cells[k] = cells[k] * points.variations + number;
      });
    }
  } else {
    bin_on_all_axes<For>(points, batch, cells);
  }
  if (general && points.column[Operands::mask].is_given()) {
    batch.template read<std::uint8_t>(points.column[Operands::mask], [&](int k, std::uint8_t kept) {
      cells[k] = kept != 0 ? cells[k] : no_cell;
    });
  }
  if (batch.is_whole()) return;
  KARYON_UNROLL
  for (int k = 0; k < AnyBatch::size; ++k) cells[k] = batch.has(k) ? cells[k] : no_cell;
}

}  // namespace karyon::detail::histogram_kernels
