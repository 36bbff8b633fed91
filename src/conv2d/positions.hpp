// The rows of the matrix products: the places (n, p, q) of the output, numbered as they lie in
// memory, so that neighbouring threads read and write side by side in any layout.
#pragma once

#include <algorithm>

#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

struct Position {
  Index n;
  Index p;
  Index q;
};

class Positions {
 public:
  template <class T>
  explicit Positions(const Strided<T, 4>& output)
      : images_(output.extent[0]),
        rows_(output.extent[2]),
        columns_(output.extent[3]),
        images_first_(output.stride[0] < std::min(output.stride[2], output.stride[3])),
        rows_first_(output.stride[2] < output.stride[3]) {}

  [[nodiscard]] KOKKOS_FUNCTION Index size() const { return images_ * rows_ * columns_; }

  KOKKOS_FUNCTION Position operator[](Index number) const {
    const Index n = images_first_ ? pop_digit(number, images_) : 0;
    const Index inner = pop_digit(number, rows_first_ ? rows_ : columns_);
    const Index outer = pop_digit(number, rows_first_ ? columns_ : rows_);
    return {n + number, rows_first_ ? inner : outer, rows_first_ ? outer : inner};
  }

 private:
  Index images_;
  Index rows_;
  Index columns_;
  bool images_first_;
  bool rows_first_;
};

}  // namespace karyon::detail::conv2d_kernels
