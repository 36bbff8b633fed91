// The fft method is overlap-save. A field is cut into overlapping tiles whose sides are powers of
// two, and two neighbouring tiles are the real and imaginary parts of one transform. Under
// dilation, a tile takes one phase of the outputs and only the cells that those meet, so its taps
// are adjacent.
#pragma once

#include "backend/device_limits.hpp"
#include "conv2d/filter.hpp"

namespace karyon::detail::conv2d_kernels {

inline constexpr int max_tile_bits = 28;
/// A side of a tile is one cell, or has so many bits at least.
inline constexpr int min_side_bits = 4;

/// The bits of each side. A point's index holds them side by side, with the last axis lowest.
struct FourierTile {
  std::array<int, 3> bits;

  [[nodiscard]] int all() const { return bits[0] + bits[1] + bits[2]; }
  [[nodiscard]] int shift(int along) const {
    return (along < 1 ? bits[1] : 0) + (along < 2 ? bits[2] : 0);
  }
  /// Of an axis that has so many in all.
  [[nodiscard]] Index outputs(int along, const ImageAxis& axis, Index all) const;
};

/// Of so many outputs. Tiles take them in turn.
inline Index phases_of(const ImageAxis& axis, Index outputs) {
  return smaller<Index>(axis.output_step(), outputs);
}

/// How a back end takes a tile: in passes, each of which has blocks of so many points.
struct FourierMachine {
  int block_bits;
  int run_bits;   ///< every block has the lowest bits of the index, for the memory's sake
  int lane_bits;  ///< so many real parts lie together, and then their imaginary parts
  /// A spectrum lies as the last pass leaves it, with its lowest bits rotated.
  int rotated_bits;
  int rotation;
  int cached_bits;     ///< of a tile that stays in the caches
  Index batch_points;  ///< that fill the machine
  double setup_cost;   ///< of the further launches of a one-shot call, in multiply-adds
  double row_cost;     ///< of finding a row of a tile in the field, in the same

  [[nodiscard]] int outer_passes(int tile_bits) const {
    return ceil_div(tile_bits - block_bits, block_bits - run_bits);
  }
  /// From a bit of a point's index to that of its place in a spectrum.
  [[nodiscard]] int place_bit(int bit) const {
    return bit < rotated_bits ? (bit + rotated_bits - rotation) % rotated_bits : bit;
  }
};

template <class T>
FourierMachine fourier_machine(const Machine& machine);

/// Whether an axis is transformed. The others only hold many transforms side by side.
std::array<bool, 3> transformed_axes(const FilterShape& shape);

/// At least a third of each of its sides are outputs.
FourierTile least_tile(const FilterShape& shape);

/// What a choice of tile goes by.
struct TileJob {
  std::array<ImageAxis, 3> axes;
  std::array<Index, 3> outputs;
  std::array<bool, 3> transformed;
  Index channels;
  Index filters;
  bool reversed = false;  ///< the first axis is the fastest in memory

  /// Each channel's transform then becomes its output's, in place.
  [[nodiscard]] bool is_one_to_one() const { return channels == 1 && filters == 1; }
  /// The arrays that a pair of tiles takes.
  [[nodiscard]] Index arrays() const { return is_one_to_one() ? 1 : channels + filters; }
};

struct Tiling {
  FourierTile tile;
  int paired_axis;
  std::array<Index, 3> pairs;  ///< along each axis
  double cost;                 ///< of one field, in multiply-adds
};

/// For the filter's spectrum, which also serves every smaller tile.
Tiling spectrum_tiling(const FourierMachine& machine, const FilterShape& shape,
                       const OutputHint& hint);

/// The cheapest that has no more than `most` bits along the transformed axes, and `most_in_all`.
Tiling call_tiling(const FourierMachine& machine, const TileJob& job, const FourierTile& most,
                   int most_in_all);

bool fft_is_faster(const FourierMachine& machine, const FilterShape& shape, const OutputHint& hint);

}  // namespace karyon::detail::conv2d_kernels
