// Samples, as the histogram kernels take them.
#pragma once

#include <karyon/detail/strided.hpp>
#include <karyon/histogram/detail/binning.hpp>
#include <karyon/histogram/detail/kinds.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace karyon::detail {

template <class T>
concept Sample = std::is_same_v<T, float> || std::is_same_v<T, double> ||
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8);

/// A (rows, samples) array of any Sample type. Kernels ask for the type once in many samples, so
/// that they are compiled once for every mix of types.
struct Column {
  enum class Type { f32, f64, i8, u8, i16, u16, i32, u32, i64, u64 };

  const void* data = nullptr;
  Type type = Type::f32;
  int log_element_bytes = 0;
  Index rows = 0;
  Index size = 0;
  Index row_stride = 0;
  Index stride = 0;

  Column() = default;

  template <Sample T, int Rank>
  explicit Column(const Strided<const T, Rank>& view)
      : data(view.data),
        type(type_of<T>()),
        log_element_bytes(std::countr_zero(sizeof(T))),
        rows(Rank == 2 ? view.extent[0] : 1),
        size(view.extent[Rank - 1]),
        row_stride(Rank == 2 ? view.stride[0] : 0),
        stride(view.stride[Rank - 1]) {}

  [[nodiscard]] Index element_bytes() const { return Index{1} << log_element_bytes; }

  template <class T>
  static constexpr Type type_of() {
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
    if (sizeof(T) == 1) return std::is_signed_v<T> ? Type::i8 : Type::u8;
    if (sizeof(T) == 2) return std::is_signed_v<T> ? Type::i16 : Type::u16;
    if (sizeof(T) == 4) return std::is_signed_v<T> ? Type::i32 : Type::u32;
    return std::is_signed_v<T> ? Type::i64 : Type::u64;
  }
};

/// From one of a filler's (planes, cells) copies to the next. No two share a cache line.
template <class Kind>
std::size_t filler_pitch(const Grid& grid) {
  return std::size_t{Kind::planes} * grid.cells() + 16;
}

}  // namespace karyon::detail
