// What a counting kernel is given, and the sums that it keeps.
#pragma once

#include <karyon/histogram/detail/operands.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backend/scalar.hpp"
#include "core/instantiate.hpp"

#define KARYON_HISTOGRAM_KINDS(EACH, name) EACH(name, Counting) EACH(name, Weighing)

namespace karyon::detail::histogram_kernels {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<const T, 2> typed(const Column& column) {
  return {static_cast<const T*>(column.data),
          {column.rows, column.size},
          {column.row_stride, column.stride}};
}

KOKKOS_FORCEINLINE_FUNCTION const std::byte* address_of(const Column& column, Index row, Index i) {
  const Index offset = row * column.row_stride + i * column.stride;
  return static_cast<const std::byte*>(column.data) + (offset << column.log_element_bytes);
}

/// Calls `function` with the column as a (rows, samples) array of its own type.
KARYON_WHERE_CALLED
template <class Function>
KARYON_INLINE void with_type(const Column& column, const Function& function) {
  using Type = Column::Type;
  if (column.type == Type::f32) return function(typed<float>(column));
  if (column.type == Type::f64) return function(typed<double>(column));
  if (column.type == Type::i8) return function(typed<std::int8_t>(column));
  if (column.type == Type::u8) return function(typed<std::uint8_t>(column));
  if (column.type == Type::i16) return function(typed<std::int16_t>(column));
  if (column.type == Type::u16) return function(typed<std::uint16_t>(column));
  if (column.type == Type::i32) return function(typed<std::int32_t>(column));
  if (column.type == Type::u32) return function(typed<std::uint32_t>(column));
  if (column.type == Type::i64) return function(typed<std::int64_t>(column));
  function(typed<std::uint64_t>(column));
}

/// The samples of one pass, with the axes that they lie on.
struct Points {
  /// Few enough for 32-bit counters and indices.
  static constexpr Index max_size = Index{1} << 30;

  Grid grid;
  Column column[Grid::max_rank];
  Column weights;
  Index rows;
  int size;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double weight(Index i) const {
    return weights.type == Column::Type::f32
               ? static_cast<const float*>(weights.data)[i * weights.stride]
               : static_cast<const double*>(weights.data)[i * weights.stride];
  }
};

/// Where the cells of each row's histogram lie.
template <class Kind>
struct Totals {
  TotalOf<Kind>* bins[Kind::planes];
  TotalOf<Kind>* flow[Kind::planes];  ///< null where what the axes do not hold is dropped
  Index row_stride;
  Cell bin_count;
  Cell cells;          ///< those that are kept
  bool evenly_spaced;  ///< then only the last stride counts
  Cell extent[Grid::max_rank];
  Index stride[Grid::max_rank];

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index offset(Index row, Cell bin) const {
    if (evenly_spaced) return row * row_stride + bin * stride[2];
    const Cell line = bin / extent[2];
    return line / extent[1] * stride[0] + line % extent[1] * stride[1] +
           bin % extent[2] * stride[2];
  }

  KOKKOS_FORCEINLINE_FUNCTION TotalOf<Kind>& operator()(int plane, Index row, Cell cell) const {
    return cell < bin_count ? bins[plane][offset(row, cell)] : flow[plane][cell - bin_count];
  }
};

template <class Kind>
struct Problem {
  Points points;
  Totals<Kind> totals;
  bool overwrites;  ///< or else it adds to the totals
};

/// What some of a pass's samples add to one cell.
template <class Kind>
struct alignas(std::bit_floor(Kind::planes * sizeof(typename Kind::Partial))) Tally {
  static constexpr int planes = Kind::planes;

  typename Kind::Partial value[planes];

  /// Of one sample.
  KOKKOS_FORCEINLINE_FUNCTION static Tally of(double weight) {
    Tally tally;
    for (int plane = 0; plane < planes; ++plane) tally.value[plane] = Kind::term(plane, weight);
    return tally;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Tally& other) {
    for (int plane = 0; plane < planes; ++plane) value[plane] += other.value[plane];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool empty() const {
    return value[0] == 0 && value[planes - 1] == 0;
  }

  /// For a cell that no other thread writes.
  KOKKOS_FORCEINLINE_FUNCTION void add_to(const Totals<Kind>& totals, Index row, Cell cell) const {
    for (int plane = 0; plane < planes; ++plane) totals(plane, row, cell) += value[plane];
  }
};

template <class Kind>
KOKKOS_FORCEINLINE_FUNCTION Tally<Kind> tally_of(const Points& points, Index i) {
  return Tally<Kind>::of(Kind::weighted ? points.weight(i) : 0);
}

}  // namespace karyon::detail::histogram_kernels
