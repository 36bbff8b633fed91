// The rows of the matrix products: the places of the output, numbered as they lie in memory, so
// that neighbouring threads read and write side by side in any layout.
#pragma once

#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

class Positions {
 public:
  template <class T>
  explicit Positions(const Strided<T, 5>& output) {
    std::array axes{4, 3, 2, 0};
    const auto rank = [&](int axis) {
      return std::pair(output.extent[axis] == 1, output.stride[axis]);
    };
    std::ranges::sort(axes, {}, rank);
    for (int digit = 0; digit < 4; ++digit) {
      axis_[digit] = axes[digit];
      extent_[digit] = output.extent[axes[digit]];
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Index size() const {
    return extent_[0] * extent_[1] * extent_[2] * extent_[3];
  }

  /// `Int` holds every number.
  template <class Int>
  KOKKOS_FUNCTION Position operator[](Int number) const {
    Position at{};
    KARYON_UNROLL
    for (int digit = 0; digit < 4; ++digit) {
      const auto extent = static_cast<Int>(extent_[digit]);
      const Int place = number < extent ? number : number % extent;
      number = number < extent ? 0 : number / extent;
      if (axis_[digit] == 0) at.n = place;
      if (axis_[digit] == 2) at.z = place;
      if (axis_[digit] == 3) at.p = place;
      if (axis_[digit] == 4) at.q = place;
    }
    return at;
  }

 private:
  int axis_[4];
  Index extent_[4];
};

}  // namespace karyon::detail::conv2d_kernels
