// Samples, as the histogram kernels take them.
#pragma once

#include <karyon/detail/strided.hpp>
#include <karyon/histogram/detail/grid.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace karyon::detail {

template <class T>
concept Sample = std::is_same_v<T, float> || std::is_same_v<T, double> ||
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8);

/// An array of any Sample type, after as many axes of extent 1 as it lacks. Kernels ask for the
/// type once in many samples, so that they are compiled once for every mix of types.
struct Column {
  static constexpr int max_rank = 4;
  static constexpr int last = max_rank - 1;
  enum class Type : char { f32, f64, i8, u8, i16, u16, i32, u32, i64, u64 };

  const void* data = nullptr;
  Type type = Type::f32;
  int log_element_bytes = 0;
  int rank = 0;  ///< 0 if the call has no such column
  Index extent[max_rank] = {1, 1, 1, 1};
  Index stride[max_rank] = {};

  Column() = default;

  template <class T, int Rank>
  explicit Column(const Strided<const T, Rank>& view)
      : data(view.data),
        type(type_of<T>()),
        log_element_bytes(std::countr_zero(sizeof(T))),
        rank(Rank) {
    for (int axis = 0; axis < Rank; ++axis) {
      extent[max_rank - Rank + axis] = view.extent[axis];
      stride[max_rank - Rank + axis] = view.stride[axis];
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_given() const { return rank > 0; }
  [[nodiscard]] Index element_bytes() const { return Index{1} << log_element_bytes; }
  [[nodiscard]] Index size() const { return extent[0] * extent[1] * extent[2] * extent[3]; }

  template <class T>
  static constexpr Type type_of() {
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
    if (sizeof(T) == 1) return std::is_signed_v<T> ? Type::i8 : Type::u8;
    if (sizeof(T) == 2) return std::is_signed_v<T> ? Type::i16 : Type::u16;
    if (sizeof(T) == 4) return std::is_signed_v<T> ? Type::i32 : Type::u32;
    return std::is_signed_v<T> ? Type::i64 : Type::u64;
  }
};

/// The columns of one fill: a coordinate for each axis, and then these.
struct Operands {
  enum Role { weights = Grid::max_rank, values, mask, roles };

  Column column[roles];
};

}  // namespace karyon::detail
