// How the scratch kernel deals out its outputs. Each image is cut into strips of rows, and all the
// strips lie end to end in one sequence, each followed by the columns that its last windows reach.
// A team takes the next segment of the sequence, so narrow images fill teams as well as wide ones.
//
// A strip's rows lie ImageAxis::output_step apart, so that they share cells under any dilation.
//
// Where images are interleaved, a few stay so in the sequence, and several sequences run abreast.
// Teams that run together then use whole lines of memory, however large the batch.
#pragma once

#include <bit>

#include "backend/packets.hpp"
#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// Where a team's cells start.
struct Segment {
  int sequence;
  int first_place;
};

struct Cell {
  int image;  ///< may be past the last
  int plane;
  int first_row;
  int column;  ///< may be past the output's last
};

template <bool Interleaved>
class StripSequence {
 public:
  /// Wider filters go in blocks.
  static constexpr int max_column_block = 16;

  /// The most cells that a window reaches past its first.
  static constexpr int overhang = 32;

  /// The outputs' extents are below 2^30.
  template <class T>
  StripSequence(const Convolution<T>& problem, int strip_height)
      : height_(strip_height),
        lanes_(Interleaved ? lanes_of(problem) : 1),
        abreast_(Interleaved ? abreast_of(problem.output.extent[0], step()) : 1),
        tap_distance_(problem.columns.output_step() * step()),
        column_block_(
            static_cast<int>(equal_part(problem.columns.phase_taps(),
                                        smaller(1 + overhang / tap_distance_, max_column_block)))),
        pitch_(static_cast<int>(problem.output.extent[4] +
                                (column_block_ - 1) * problem.columns.output_step())),
        row_step_(problem.rows.output_step()),
        strips_(static_cast<int>(ceil_div(problem.output.extent[3], height_ * row_step_.value()) *
                                 row_step_.value())),
        planes_(static_cast<int>(problem.output.extent[2])),
        all_strips_(ceil_div(problem.output.extent[0], Index{abreast()} * step()) *
                    planes_.value() * strips_.value()) {}

  /// These count over all the sequences.
  [[nodiscard]] Index all_cells() const { return size() * abreast(); }
  [[nodiscard]] Index segments(int length) const { return ceil_div(size(), length) * abreast(); }

  /// The cells from a column to the next of the same image.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step() const {
    return Interleaved ? lanes_.value() : 1;
  }

  /// The columns of taps that one pass can apply.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column_block() const { return column_block_; }

  /// The cells from one of those to the next.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int tap_distance() const { return tap_distance_; }

  /// Of the rows from a strip's first on, how many are its own.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int own_rows(int rows) const {
    rows += row_step_.value() - 1;
    row_step_.pop_digit(rows);
    return smaller(rows, height_);
  }

  /// Numbers the segments of `length` cells, across the sequences and then along them.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Segment segment(int number, int length) const {
    const int sequence = Interleaved ? abreast_.pop_digit(number) : 0;
    return {sequence, number * length};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cell(const Segment& from, int offset) const {
    int place = from.first_place + offset;
    const int lane = Interleaved ? lanes_.pop_digit(place) : 0;
    const int column = pitch_.pop_digit(place);
    int strip = strips_.pop_digit(place);
    const int offset_down = row_step_.pop_digit(strip);
    const int plane = planes_.pop_digit(place);
    return {(place * abreast() + from.sequence) * step() + lane, plane,
            strip * height_ * row_step_.value() + offset_down, column};
  }

 private:
  [[nodiscard]] Index size() const { return all_strips_ * pitch_.value() * step(); }

  /// How many sequences of that size there are.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int abreast() const {
    return Interleaved ? abreast_.value() : 1;
  }

  /// Whole sectors of images. More are read faster, unless the filter then needs another pass.
  template <class T>
  static int lanes_of(const Convolution<T>& problem) {
    constexpr Index sector = sector_bytes / sizeof(T);
    const auto in_one_pass = static_cast<unsigned>(
        overhang / larger((problem.columns.phase_taps() - 1) * problem.columns.output_step(), 2));
    const Index most = larger(sector, std::bit_floor(in_one_pass));
    const Index images = problem.output.extent[0];
    return static_cast<int>(smaller(images, round_up(equal_part(images, most), sector)));
  }

  static int abreast_of(Index images, int lanes) {
    constexpr int most = 32;
    return static_cast<int>(equal_part(ceil_div(images, lanes), most));
  }

  int height_;
  Divisor lanes_;
  Divisor abreast_;
  int tap_distance_;
  int column_block_;
  Divisor pitch_;
  Divisor row_step_;
  Divisor strips_;
  Divisor planes_;
  Index all_strips_;
};

}  // namespace karyon::detail::conv2d_kernels
