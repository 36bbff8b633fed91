#pragma once

#include "conv2d/problem.hpp"
#include "support/teams.hpp"

namespace karyon::detail::conv2d_kernels {

/// A stretch of one column of the padded input.
struct InputColumn {
  int image;
  int first_channel;
  int top;  ///< as ImageAxis::position counts, and so is `left`
  int left;
  int rows;
};

/// Copies a column to scratch, channel after channel, with the boundary settled once for all. It
/// takes every `Step`th row, and a run of `Run` rows inside the image goes with no test for each.
template <class T, int Pitch, int Step, int Run = 1>
class ColumnReader {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ColumnReader(const Convolution<T>& problem, InputColumn column)
      : problem_(problem), top_(column.top), rows_(column.rows) {
    if (rows_ <= 0) return;
    const int w = problem.columns.source(column.left);
    if (w == ImageAxis::constant_cell) return;
    const auto steps_to = [&](int row) { return ceil_div(smaller(larger(row, 0), rows_), Step); };
    above_ = steps_to(-top_);
    inside_ = steps_to(static_cast<int>(problem.rows.size) - top_) - above_;
    nearest_ = inside_ > 0 ? top_ + above_ * Step : 0;
    cell_ = &problem.input(column.image, column.first_channel, nearest_, w);
  }

  /// Starts to copy the next channel.
  KOKKOS_FORCEINLINE_FUNCTION void copy_next(T* to) {
    if (cell_ == nullptr) {
      KARYON_UNROLL_BY(4)
      for (int row = 0; row < rows_; row += Step) to[row * Pitch] = problem_.fill;
      return;
    }
    copy_inside(to + above_ * Step * Pitch);
    if (inside_ * Step < rows_) copy_padding(to);
    cell_ += problem_.input.stride[1];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void copy_inside(T* to) const {
    const Index down = Step * problem_.input.stride[2];
    const T* from = cell_;
    int left = inside_;
    if (Run > 1 && left >= Run) {
      KARYON_UNROLL
      for (int i = 0; i < Run; ++i, --left, to += Step * Pitch, from += down)
        copy_to_scratch<true>(to, from);
    }
    KARYON_NO_UNROLL
    for (; left > 0; --left, to += Step * Pitch, from += down) copy_to_scratch<true>(to, from);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_padding(T* to) const {
    KARYON_NO_UNROLL
    for (int i = 0; (i + inside_) * Step < rows_; ++i) {
      const int row = (i < above_ ? i : i + inside_) * Step;
      if (const int h = problem_.rows.source(top_ + row); h == ImageAxis::constant_cell) {
        to[row * Pitch] = problem_.fill;
      } else {
        copy_to_scratch<true>(to + row * Pitch, cell_ + (h - nearest_) * problem_.input.stride[2]);
      }
    }
  }

  const Convolution<T>& problem_;
  int top_;
  int rows_;
  int above_ = 0;  // steps above the image
  int inside_ = 0;
  int nearest_ = 0;          // the row of `cell_`
  const T* cell_ = nullptr;  // null for a constant column
};

}  // namespace karyon::detail::conv2d_kernels
