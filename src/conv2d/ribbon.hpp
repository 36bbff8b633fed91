// How the scratch kernel deals out its outputs. Each image is cut into strips of rows, and all the
// strips lie end to end in one ribbon, each followed by the columns that its last windows reach.
// A team takes the next stretch of the ribbon, so narrow images fill teams as well as wide ones.
#pragma once

#include "conv2d/problem.hpp"
#include "support/teams.hpp"

namespace karyon::detail::conv2d_kernels {

class Ribbon {
 public:
  /// The most cells that a window reaches past its first. Wider filters go in blocks.
  static constexpr int overhang = 16;

  struct Cell {
    int image;  ///< may be past the last
    int first_row;
    int column;  ///< may be past the output's last
  };

  /// The outputs' extents are below 2^30.
  template <class T>
  Ribbon(const Convolution<T>& problem, int strip_height)
      : height_(strip_height),
        lanes_(lanes_of(problem.output)),
        column_block_(static_cast<int>(
            equal_part(problem.columns.taps, smaller(1 + overhang / step(), overhang)))),
        pitch_(static_cast<int>(problem.output.extent[3] + column_block_ - 1)),
        strips_(static_cast<int>(ceil_div(problem.output.extent[2], height_))),
        all_strips_(ceil_div(problem.output.extent[0], step()) * strips_.value()) {}

  [[nodiscard]] Index size() const { return all_strips_ * pitch_.value() * step(); }

  /// The cells from a column to the next of the same image.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step() const { return lanes_.value(); }

  /// The columns of taps that one pass can apply.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column_block() const { return column_block_; }

  KOKKOS_FORCEINLINE_FUNCTION Cell operator[](int place) const {
    const int lane = lanes_.pop_digit(place);
    const int column = pitch_.pop_digit(place);
    const int strip = strips_.pop_digit(place);
    return {place * step() + lane, strip * height_, column};
  }

 private:
  /// Where images are interleaved, a sector of them stays so.
  template <class T>
  static int lanes_of(const Strided<T, 4>& output) {
    if (!images_interleaved(output)) return 1;
    return static_cast<int>(smaller<Index>(output.extent[0], sector_bytes / sizeof(T)));
  }

  int height_;
  Divisor lanes_;
  int column_block_;
  Divisor pitch_;
  Divisor strips_;
  Index all_strips_;
};

}  // namespace karyon::detail::conv2d_kernels
