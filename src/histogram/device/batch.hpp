// How a GPU thread reads samples and finds their cells.
#pragma once

#include "backend/teams.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// How many neighbouring samples a thread reads together, whatever their type.
inline constexpr int batch_packet = 4;

/// The samples that a thread takes at once, in packets that are `step` apart. Two packets keep
/// enough loads in flight, and pay for asking the samples' type and the axis' rule.
template <int Packets = 2>
struct Batch {
  static constexpr int size = Packets * batch_packet;
  static constexpr unsigned whole = (1U << size) - 1;

  Index row;
  int first;
  int step;
  unsigned present = whole;  ///< a bit for each sample that lies within the row

  KOKKOS_FORCEINLINE_FUNCTION Batch(Index in_row, int start, int distance, int row_size)
      : row(in_row), first(start), step(distance) {
    if (first >= 0 && first + offset(size - 1) < row_size) return;
    present = 0;
    KARYON_NO_UNROLL
    for (int k = 0; k < size; ++k) {
      if (first + offset(k) >= 0 && first + offset(k) < row_size) present |= 1U << k;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset(int k) const {
    return k / batch_packet * step + k % batch_packet;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const {
    return (present >> k & 1) != 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_whole() const { return present == whole; }

  /// Calls `take(k, sample)` for every k, with 0 for what is not present.
  template <class T, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Strided<const T, 2>& samples,
                                        const Take& take) const {
    using Four = Packet<T, batch_packet>;
    const Index start = row * samples.stride[0] + first;
    const auto address = reinterpret_cast<std::uintptr_t>(samples.data) + start * sizeof(T);
    Four found[Packets];
    if (is_whole() && samples.stride[1] == 1 && address % alignof(Four) == 0) {
      KARYON_UNROLL
      for (int p = 0; p < Packets; ++p) {
        found[p] = *reinterpret_cast<const Four*>(samples.data + start + p * step);
      }
    } else {
      KARYON_UNROLL
      for (int k = 0; k < size; ++k) {
        found[k / batch_packet].value[k % batch_packet] =
            has(k) ? samples(row, first + offset(k)) : T{0};
      }
    }
    KARYON_UNROLL
    for (int k = 0; k < size; ++k) take(k, found[k / batch_packet].value[k % batch_packet]);
  }
};

/// How many samples before its start a row's batches must begin, so that its packets are aligned.
KOKKOS_FORCEINLINE_FUNCTION int head_start(const Column& column, Index row) {
  if (column.stride != 1) return 0;
  const auto element = reinterpret_cast<std::uintptr_t>(column.data) >> column.log_element_bytes;
  return static_cast<int>((element + row * column.row_stride) % batch_packet);
}

/// Past every cell.
inline constexpr Cell no_cell = ~Cell{0};

/// What a kernel is compiled to know of its points. The more, the fewer its instructions.
enum class Specialisation { general, one_axis, uniform_floats };

/// Calls `function` with all that is known of the points, as a std::integral_constant.
template <class Function>
void with_specialisation(const Points& points, const Function& function) {
  const Binning& axis = points.grid.axis[0];
  const bool uniform_floats = points.column[0].type == Column::Type::f32 &&
                              axis.rule == Binning::Rule::nearest_edge && axis.origin == 0;
  if (points.grid.rank > 1)
    return function(std::integral_constant<Specialisation, Specialisation::general>{});
  if (!uniform_floats)
    return function(std::integral_constant<Specialisation, Specialisation::one_axis>{});
  function(std::integral_constant<Specialisation, Specialisation::uniform_floats>{});
}

template <class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void refine_cells(const Points& points, int d, const AnyBatch& batch,
                                              Cell* cells) {
  using Rule = Binning::Rule;
  const Binning& axis = points.grid.axis[d];
  double x[AnyBatch::size];
  with_type(points.column[d], [&](const auto& samples) {
    batch.read(samples, [&](int k, auto sample) { x[k] = axis.position(sample); });
  });
  const auto refine = [&](auto rule) {
    KARYON_UNROLL
    for (int k = 0; k < batch.size; ++k) {
      cells[k] = points.grid.refine(cells[k], d, x[k], axis.bin<decltype(rule)::value>(x[k]));
    }
  };
  if (axis.rule == Rule::nearest_edge)
    return refine(std::integral_constant<Rule, Rule::nearest_edge>{});
  if (axis.rule == Rule::guided) return refine(std::integral_constant<Rule, Rule::guided>{});
  refine(std::integral_constant<Rule, Rule::bisection>{});
}

/// The cell of each sample of the batch, and no_cell for those that are not present.
template <Specialisation For, class AnyBatch>
KOKKOS_FORCEINLINE_FUNCTION void find_cells(const Points& points, const AnyBatch& batch,
                                            Cell* cells) {
  const Grid& grid = points.grid;
  if constexpr (For == Specialisation::uniform_floats) {
    batch.read(typed<float>(points.column[0]), [&](int k, double x) {
      cells[k] = grid.refine(0, 0, x, grid.axis[0].bin<Binning::Rule::nearest_edge>(x));
    });
  } else {
    KARYON_UNROLL
    for (int k = 0; k < batch.size; ++k) cells[k] = 0;
    KARYON_NO_UNROLL
    for (int d = 0; d < (For == Specialisation::one_axis ? 1 : grid.rank); ++d)
      refine_cells(points, d, batch, cells);
  }
  if (batch.is_whole()) return;
  KARYON_UNROLL
  for (int k = 0; k < batch.size; ++k) cells[k] = batch.has(k) ? cells[k] : no_cell;
}

}  // namespace karyon::detail::histogram_kernels
