#pragma once

#include "backend/teams.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// Some rows of one column of the padded input, which lie ImageAxis::cell_step apart.
struct InputColumn {
  unsigned image;
  unsigned first_channel;
  int front;  ///< as ImageAxis::position counts, and so are the next two
  int top;
  int left;
  int rows;
};

/// Copies a column to scratch, channel after channel, with the boundary settled once for all.
template <class T, int Pitch>
class ColumnReader {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ColumnReader(const Convolution<T>& problem, const Divisor& row_step)
      : problem_(problem), row_step_(row_step) {}

  /// Constant cells are the same in every channel, so they are written here, to both buffers.
  KOKKOS_FORCEINLINE_FUNCTION void start(InputColumn column, T* to, int second_buffer) {
    top_ = column.top;
    const int w = problem_.columns.source(column.left);
    const int d = problem_.planes.source(column.front);
    const bool is_constant = smaller(w, d) == ImageAxis::constant_cell;
    if (!is_constant && column.rows > 0) {
      const auto rows_before = [&](int row) {
        int rows = larger(row - top_, 0) + row_step_.value() - 1;
        row_step_.pop_digit(rows);
        return smaller(rows, column.rows);
      };
      above_ = rows_before(0);
      inside_ = rows_before(static_cast<int>(problem_.rows.size)) - above_;
      cell_ = &problem_.input(column.image, column.first_channel, static_cast<unsigned>(d),
                              static_cast<unsigned>(nearest_row()), static_cast<unsigned>(w));
    }
    outside_ = column.rows - inside_;
    if (outside_ == 0 || (!is_constant && problem_.rows.boundary != Boundary::constant)) return;
    fill_padding(to, column.rows);
    if (second_buffer > 0) fill_padding(to + second_buffer, column.rows);
    outside_ = 0;
  }

  /// Starts to copy the next channel, of `Rows` cells at most, which lie `down` apart.
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void copy_next(T* to, int down) {
    const T* from = cell_;
    if (inside_ == Rows) {
      KARYON_UNROLL
      for (int row = 0; row < Rows; ++row, from += down)
        copy_to_scratch<true>(to + row * Pitch, from);
    } else {
      KARYON_UNROLL_BY(4)
      for (int row = 0; row < inside_; ++row, from += down)
        copy_to_scratch<true>(to + (above_ + row) * Pitch, from);
      KARYON_NO_UNROLL
      for (int i = 0; i < outside_; ++i) {
        const int row = padding_row(i);
        const Index below = problem_.rows.source(top_ + row * row_step_.value()) - nearest_row();
        copy_to_scratch<true>(to + row * Pitch, cell_ + below * problem_.input.stride[3]);
      }
    }
    cell_ += problem_.input.stride[1];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void fill_padding(T* to, int rows) const {
    KARYON_NO_UNROLL
    for (int row = 0; row < above_; ++row) to[row * Pitch] = problem_.fill;
    KARYON_UNROLL_BY(4)
    for (int row = above_ + inside_; row < rows; ++row) to[row * Pitch] = problem_.fill;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int nearest_row() const {
    return inside_ > 0 ? top_ + above_ * row_step_.value() : 0;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int padding_row(int i) const {
    return i < above_ ? i : i + inside_;
  }

  const Convolution<T>& problem_;
  const Divisor& row_step_;
  const T* cell_ = problem_.input.data;  // in the nearest row
  int top_ = 0;
  int above_ = 0;  // rows above the image
  int inside_ = 0;
  int outside_ = 0;  // rows of padding that show rows of the image
};

}  // namespace karyon::detail::conv2d_kernels
