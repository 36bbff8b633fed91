// What a kernel that fills a histogram is given.
#pragma once

#include <karyon/histogram/detail/averaging.hpp>
#include <karyon/histogram/detail/kinds.hpp>
#include <karyon/histogram/detail/operands.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backend/scalar.hpp"
#include "core/instantiate.hpp"

#define KARYON_HISTOGRAM_KINDS(EACH, name) \
  EACH(name, Counting) EACH(name, Weighing) EACH(name, ExactWeighing) EACH(name, Averaging)

namespace karyon::detail::histogram_kernels {

template <class Kind>
inline constexpr bool is_counting = std::is_same_v<Kind, Counting>;
template <class Kind>
inline constexpr bool is_averaging = std::is_same_v<Kind, Averaging>;

/// The column's last two axes, as (rows, samples).
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<const T, 2> typed(const Column& column) {
  return {static_cast<const T*>(column.data),
          {column.extent[2], column.extent[3]},
          {column.stride[2], column.stride[3]}};
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Index offset_of(const Column& column,
                                            const Integer (&index)[Column::max_rank]) {
  return index[0] * column.stride[0] + index[1] * column.stride[1] + index[2] * column.stride[2] +
         index[3] * column.stride[3];
}

KOKKOS_FORCEINLINE_FUNCTION const std::byte* address_of(const Column& column, Index offset) {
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

/// How many neighbouring samples a GPU thread reads together, whatever their type.
inline constexpr int batch_packet = 4;

inline constexpr int byte_values = 256;

/// Samples, with the axes that they lie on. All columns have the same extents. Their last axis is
/// called a line.
struct Samples : Operands {
  Grid grid;
  /// If not 0, the samples are binned already: the first column holds their cells. Above 1, each
  /// cell has that many variations, and the second column holds their numbers.
  Cell variations = 0;
  bool by_rows = false;  ///< each line has a histogram of its own
  /// Null, or (axes, 256): the bin of each byte, with -1 below the axis and `bins` above it.
  const Cell* byte_bins = nullptr;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Cell* bins_of_bytes(int d) const {
    return byte_bins != nullptr && column[d].log_element_bytes == 0 ? byte_bins + d * byte_values
                                                                    : nullptr;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index extent(int axis) const {
    return column[0].extent[axis];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index line() const { return extent(Column::last); }
  [[nodiscard]] Index row_count() const { return by_rows ? extent(2) : 1; }
  [[nodiscard]] Index lines_in_row() const {
    return by_rows ? 1 : extent(0) * extent(1) * extent(2);
  }
  /// The samples of a row as a GPU numbers them: no packet spans two lines.
  [[nodiscard]] Index padded_size() const {
    return lines_in_row() == 1 ? line() : lines_in_row() * round_up(line(), batch_packet);
  }

  /// Past all cells and strays. The host puts there what is masked.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell nowhere() const {
    return grid.size() * larger<Cell>(variations, 1);
  }
};

/// The samples of one pass.
struct Points : Samples {
  /// Few enough for 32-bit counters and indices.
  static constexpr Index max_size = Index{1} << 30;

  Index rows;
  int size;    ///< of each row
  int places;  ///< the same, padded
  bool flat;   ///< a row is one line
  Divisor by_padded_line;
  Divisor by_extent_2;
  Divisor by_extent_1;

  explicit Points(const Samples& samples)
      : Samples(samples),
        rows(row_count()),
        size(static_cast<int>(lines_in_row() * line())),
        places(static_cast<int>(padded_size())),
        flat(lines_in_row() == 1),
        by_padded_line(static_cast<int>(round_up(line(), batch_packet))),
        by_extent_2(flat ? 1 : static_cast<int>(extent(2))),
        by_extent_1(static_cast<int>(extent(1))) {}

  struct Position {
    Index index[Column::max_rank];
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Position position_of(Index row, int i) const {
    if (flat) return {{0, 0, row, i}};
    const int along = pop_digit(i, static_cast<int>(line()));
    const int second = by_extent_2.pop_digit(i);
    const int first = by_extent_1.pop_digit(i);
    return {{i, first, second, along}};
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T read(int role, const Position& at) const {
    return static_cast<const T*>(column[role].data)[offset_of(column[role], at.index)];
  }

  /// The cell of one sample, or one that is not kept.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell cell_of(const Position& at) const {
    if (variations > 0) {
      const auto cell = read<Cell>(0, at);
      return variations == 1 ? cell : cell * variations + read<Cell>(1, at);
    }
    if (column[mask].is_given() && read<std::uint8_t>(mask, at) == 0) return grid.size();
    Grid::Place place;
    KARYON_NO_UNROLL
    for (int d = 0; d < grid.rank; ++d) {
      double x = 0;
      with_type(column[d], [&](const auto& samples) {
        x = grid.axis[d].position(samples.data[offset_of(column[d], at.index)]);
      });
      grid.refine_by(place, d, x);
    }
    return grid.cell_at(place);
  }

  template <class Kind>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Entry entry_of(const Position& at) const {
    Entry entry;
    if (Kind::numbers > 0 && column[weights].is_given()) {
      entry.weight = column[weights].type == Column::Type::f32 ? read<float>(weights, at)
                                                               : read<double>(weights, at);
    }
    if constexpr (Kind::numbers > 1) {
      with_type(column[values], [&](const auto& numbers) {
        entry.value = static_cast<double>(numbers.data[offset_of(column[values], at.index)]);
      });
    }
    return entry;
  }
};

struct Problem {
  Points points;
  Totals totals;
  bool overwrites;  ///< or else it adds to the totals, as all but one-shot calls do
};

}  // namespace karyon::detail::histogram_kernels
