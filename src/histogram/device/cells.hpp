// How a GPU thread finds the cells of a batch.
#pragma once

#include "histogram/device/batch.hpp"

namespace karyon::detail::histogram_kernels {

/// What a kernel is compiled to know of its points. The more, the fewer its instructions.
enum class Specialisation {
  general,
  binned,            ///< the cells are given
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
using BatchFor = std::conditional_t<For == Specialisation::general || For == Specialisation::binned,
                                    FieldBatch<Packets>, Batch<Packets>>;

template <Specialisation For>
bool describes(const Points& points) {
  if (For == Specialisation::binned) return points.variations > 0;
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

/// Replaces each element k by `function(k, element)`, whose code is there only once. The array
/// moves up by one on each turn, and so stays in registers.
template <class T, int Size, class Function>
KOKKOS_FORCEINLINE_FUNCTION void transform_compactly(T (&array)[Size], const Function& function) {
  KARYON_NO_UNROLL
  for (int turn = 0; turn < Size; ++turn) {
    const T result = function(turn, array[0]);
    KARYON_UNROLL
    for (int k = 1; k < Size; ++k) array[k - 1] = array[k];
    array[Size - 1] = result;
  }
}

template <Specialisation For>
using PositionFor = std::conditional_t<knows_floats<For>, float, double>;

template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void read_positions(const Points& points, int d, const AnyBatch& batch,
                                                PositionFor<For>* x) {
  if constexpr (knows_floats<For>) {
    batch.template read<float>(points.column[d], [&](int k, float sample) { x[k] = sample; });
  } else {
    const Binning& axis = points.grid.axis[d];
    read_any_type(batch, points.column[d],
                  [&](int k, auto sample) { x[k] = axis.position(sample); });
  }
}

/// The searches go in step, so that no load waits for another sample's.
template <int Size>
KOKKOS_FORCEINLINE_FUNCTION void search_by_guide(const Binning& axis, const double (&x)[Size],
                                                 Cell* bins) {
  constexpr Cell depths = 1 << Binning::depth_bits;
  KARYON_UNROLL
  for (int k = 0; k < Size; ++k) bins[k] = axis.guide[axis.guide_index(x[k])];
  Cell deepest = 0;
  KARYON_UNROLL
  for (int k = 0; k < Size; ++k) deepest = larger(deepest, bins[k] % depths);
  KARYON_NO_UNROLL
  for (Cell depth = deepest; depth > 0; --depth) {
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      // A search that needs no such step reads an edge that all threads share.
      const bool steps = bins[k] % depths >= depth;
      const Cell found = axis.advanced(steps ? bins[k] / depths : 0, 1 << depth, x[k]);
      bins[k] = steps ? found * depths + depth : bins[k];
    }
  }
  KARYON_UNROLL
  for (int k = 0; k < Size; ++k) bins[k] = axis.advanced(bins[k] / depths, 1, x[k]);
}

/// Sets `bins` to those of the positions if all their guesses can be trusted. Otherwise it sets
/// them to `decide(k, x, bin)`, for each position and the bin that Binning gives it, and returns
/// false.
template <Specialisation For, int Size, class Decide>
KOKKOS_FORCEINLINE_FUNCTION bool find_bins(const Binning& axis, PositionFor<For> (&x)[Size],
                                           Cell* bins, const Decide& decide) {
  using Rule = Binning::Rule;
  if (axis.guess_scale != 0) {
    Binning::Guess worst{0, ~0U};
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      const Binning::Guess found = axis.guess(x[k]);
      bins[k] = found.bin;
      worst = {larger(worst.bin, found.bin), smaller(worst.fraction, found.fraction)};
    }
    if (axis.trusts(worst)) return true;
  }
  const auto decide_all = [&](auto rule) {
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) bins[k] = decide(k, x[k], axis.bin<decltype(rule)::value>(x[k]));
    return false;
  };
  if constexpr (!knows_floats<For>) {
    if (axis.period != 0)
      transform_compactly(x, [&](int /*k*/, double position) { return axis.wrapped(position); });
    if (axis.rule == Rule::guided) {
      search_by_guide(axis, x, bins);
      KARYON_UNROLL
      for (int k = 0; k < Size; ++k) bins[k] = decide(k, x[k], bins[k]);
      return false;
    }
    if (axis.rule == Rule::bisection)
      return decide_all(std::integral_constant<Rule, Rule::bisection>{});
  }
  return decide_all(std::integral_constant<Rule, Rule::nearest_edge>{});
}

/// The cell of a sample whose first NaN is on axis `nan_axis`, from its place among the flow cells.
KOKKOS_FORCEINLINE_FUNCTION Cell stray_cell_of(const Grid& grid, Cell cell, int nan_axis) {
  Cell stray = grid.stray_cell(nan_axis, Grid::nan);
  if (nan_axis == 0) return stray;
  KARYON_NO_UNROLL
  for (int d = grid.rank - 1; d >= 0; --d) {
    const Cell index = pop_digit(cell, grid.extent(d));
    if (d < nan_axis && index == 0) stray = grid.stray_cell(d, Grid::below);
    if (d < nan_axis && index + 1 == grid.extent(d)) stray = grid.stray_cell(d, Grid::above);
  }
  return stray;
}

template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void bin_on_one_axis(const Points& points, const AnyBatch& batch,
                                                 Cell* cells) {
  const Grid& grid = points.grid;
  if (const Cell* table = points.bins_of_bytes(0); !knows_floats<For> && table != nullptr) {
    return batch.template read<std::uint8_t>(points.column[0], [&](int k, std::uint8_t byte) {
      const Cell bin = table[byte];
      cells[k] = grid.margin > 0 || bin < grid.cells ? bin + grid.margin : no_cell;
    });
  }
  PositionFor<For> x[AnyBatch::size];
  read_positions<For>(points, 0, batch, x);
  const bool guessed = find_bins<For>(
      grid.axis[0], x, cells,
      [&](int /*k*/, double position, int bin) { return grid.only_cell(position, bin); });
  KARYON_UNROLL
  for (int k = 0; k < AnyBatch::size; ++k) cells[k] += guessed ? grid.margin : 0;
}

template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void bin_on_all_axes(const Points& points, const AnyBatch& batch,
                                                 Cell* cells) {
  constexpr int size = AnyBatch::size;
  static_assert(size <= 8);
  const Grid& grid = points.grid;
  PositionFor<For> x[size];
  if constexpr (knows_floats<For>) read_positions<For>(points, 0, batch, x);
  Cell found[size] = {};
  std::uint64_t strays = 0;  // a byte for each sample, with a bit for each axis that makes it one
  KARYON_NO_UNROLL
  for (int d = 0; d < grid.rank; ++d) {
    const Binning& axis = grid.axis[d];
    // Floats leave the registers for the next axis to be on its way.
    PositionFor<For> next[size] = {};
    Cell bins[size];
    if (const Cell* table = points.bins_of_bytes(d); !knows_floats<For> && table != nullptr) {
      batch.template read<std::uint8_t>(points.column[d],
                                        [&](int k, std::uint8_t byte) { bins[k] = table[byte]; });
      KARYON_UNROLL
      for (int k = 0; k < size; ++k) {
        if (grid.margin == 0 && bins[k] >= grid.extent(d)) strays |= std::uint64_t{1} << 8 * k;
      }
    } else {
      if (!knows_floats<For>) read_positions<For>(points, d, batch, x);
      if (knows_floats<For> && d + 1 < grid.rank) read_positions<For>(points, d + 1, batch, next);
      find_bins<For>(axis, x, bins, [&](int k, double position, int bin) {
        const bool from_lo = position >= axis.lo;
        const bool to_hi = position <= axis.hi;
        if (from_lo + to_hi + grid.margin < 2) strays |= std::uint64_t{1U << d} << 8 * k;
        return static_cast<Cell>(from_lo ? (to_hi ? bin : axis.bins) : -1);
      });
    }
    KARYON_UNROLL
    for (int k = 0; k < size; ++k) {
      found[k] = found[k] * grid.extent(d) + bins[k] + grid.margin;
      x[k] = next[k];
    }
  }
  if (strays != 0 && grid.margin == 0) {
    KARYON_UNROLL
    for (int k = 0; k < size; ++k) found[k] = (strays >> 8 * k & 0xff) != 0 ? no_cell : found[k];
  } else if (strays != 0) {
    transform_compactly(found, [&](int k, Cell cell) {
      const auto axes = static_cast<std::uint32_t>(strays >> 8 * k & 0xff);
      return axes == 0 ? cell
                       : stray_cell_of(grid, cell, Kokkos::Experimental::countr_zero_builtin(axes));
    });
  }
  KARYON_UNROLL
  for (int k = 0; k < size; ++k) cells[k] = found[k];
}

/// The cell of each sample of the batch, and one that is not kept for those absent or masked.
template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void find_cells(const Points& points, const AnyBatch& batch,
                                            Cell* cells) {
  constexpr bool general = For == Specialisation::general;
  if (For == Specialisation::binned || (general && points.variations > 0)) {
    batch.template read<Cell>(points.column[0], [&](int k, Cell cell) { cells[k] = cell; });
    if (points.variations > 1) {
      batch.template read<Cell>(points.column[1], [&](int k, Cell number) {
        cells[k] = cells[k] * points.variations + number;
      });
    }
  } else if constexpr (knows_one_axis<For>) {
    bin_on_one_axis<For>(points, batch, cells);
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
