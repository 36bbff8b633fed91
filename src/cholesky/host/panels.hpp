// A matrix as the host's blocked method keeps it. A panel is a few vectors high, and has its
// columns one after the other, so that the kernel reads it as one stream.
#pragma once

#include "backend/vector.hpp"
#include "cholesky/matrices.hpp"

namespace karyon::detail::cholesky_kernels {

template <class T>
class Panels {
 public:
  using Real = RealOf<T>;
  using Values = Lanes<T>;
  static constexpr int width = lanes<Real>;
  /// A tile of `vectors` by `block` fills the registers.
  static constexpr int vectors = vector_bytes == 16 ? 2 : is_complex<T> ? 1 : 3;
  static constexpr int block = vector_bytes == 64 ? 8 : vector_bytes == 16 && is_complex<T> ? 2 : 4;
  static constexpr int height = vectors * width;

  /// A triangle keeps the whole square that each panel has on the diagonal.
  enum Shape { lower, upper, full };

  /// What the order of a matrix is padded to, with the identity.
  static constexpr int padded(int n) { return round_up(n, larger(width, block)); }

  static Index triangle_size(int n) {
    return Index{vectors} * height * detail::triangle_size<Index>(ceil_div(n, height));
  }

  Panels(Values* data, Shape shape, int rows, int columns)
      : data_(data), shape_(shape), rows_(rows), columns_(columns) {}

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int count() const { return ceil_div(rows_, height); }
  [[nodiscard]] int first_column(int panel) const { return shape_ == upper ? panel * height : 0; }
  [[nodiscard]] int end_column(int panel) const {
    return shape_ == lower ? smaller((panel + 1) * height, columns_) : columns_;
  }
  [[nodiscard]] int vectors_in(int panel) const {
    return smaller(vectors, ceil_div(rows_ - panel * height, width));
  }

  /// The vector that holds entry (i, j). The next column is `vectors` further.
  [[nodiscard]] KARYON_INLINE Values* at(int i, int j) const {
    const Index panel = static_cast<unsigned>(i) / height;
    const Index before = shape_ == lower ? height * detail::triangle_size(panel)
                         : shape_ == upper
                             ? panel * columns_ - height * detail::triangle_size(panel)
                             : panel * columns_;
    return data_ + (before + j) * vectors + static_cast<unsigned>(i) % height / width;
  }

  [[nodiscard]] KARYON_INLINE T entry(int i, int j) const {
    return lane_of<T>(*at(i, j), i % width);
  }

 private:
  Values* data_;
  Shape shape_;
  int rows_;
  int columns_;
};

/// The rows of a factor from `first` on, as the numbers that the kernel broadcasts.
template <class T>
class PivotRows {
 public:
  using Real = RealOf<T>;

  PivotRows(const Panels<T>& l, int first)
      : data_(reinterpret_cast<const Real*>(l.at(first, 0)) + first % Panels<T>::width) {}

  /// For a row within one block of the first.
  KARYON_INLINE T operator()(int row, Index column) const {
    constexpr int pitch = Panels<T>::height * sizeof(T) / sizeof(Real);
    const Real* const entry = data_ + column * pitch + row;
    if constexpr (is_complex<T>) {
      return {entry[0], entry[Panels<T>::width]};
    } else {
      return *entry;
    }
  }

 private:
  const Real* data_;
};

}  // namespace karyon::detail::cholesky_kernels
