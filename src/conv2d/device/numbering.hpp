#pragma once

#include "conv2d/boxes.hpp"

namespace karyon::detail::conv2d_kernels {

/// As (n, c, d, h, w).
struct Coordinates {
  int along[5];
};

/// Numbers the places in a box as they lie in an array's memory.
class Numbering {
 public:
  template <class T>
  Numbering(const ConvExtents& box, const Strided<T, 5>& array)
      : size_(static_cast<int>(volume_of(box))) {
    std::ranges::sort(axes_, {},
                      [&](int axis) { return std::pair(box[axis] == 1, array.stride[axis]); });
    for (int digit = 0; digit < 5; ++digit) extents_[digit] = digit_of(box[axes_[digit]]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return size_; }

  /// A number past the last stands for the last.
  KOKKOS_FORCEINLINE_FUNCTION Coordinates operator[](int number) const {
    Coordinates at{};
    number = smaller(number, size_ - 1);
    KARYON_UNROLL
    for (int digit = 0; digit < 5; ++digit) {
      const int place = extents_[digit].pop_digit(number);
      KARYON_UNROLL
      for (int axis = 0; axis < 5; ++axis) at.along[axis] += axes_[digit] == axis ? place : 0;
    }
    return at;
  }

 private:
  int size_;
  int axes_[5] = {0, 1, 2, 3, 4};
  Divisor extents_[5] = {Divisor(1), Divisor(1), Divisor(1), Divisor(1), Divisor(1)};
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Index offset_in(const Strided<T, 5>& array, const Coordinates& at) {
  Index offset = 0;
  KARYON_UNROLL
  for (int axis = 0; axis < 5; ++axis) offset += at.along[axis] * array.stride[axis];
  return offset;
}

}  // namespace karyon::detail::conv2d_kernels
