// One pass of the fft method. It cuts each transform into blocks, takes a block through the levels
// of its own bits, and puts it back.
#pragma once

#include <span>

#include "conv2d/fourier_tiles.hpp"
#include "core/instantiate.hpp"
#include "math/cyclic_transform.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
inline constexpr int team_block_bits = sizeof(T) == 4 ? 12 : 11;
inline constexpr int thread_point_bits = min_side_bits;

template <class T>
inline constexpr int host_block_bits = team_block_bits<T> + 1;
template <class T>
int host_lane_bits();

/// How the tiles of a batch cover one axis.
struct TileAxis {
  int shift;  ///< of its bits in a point's index
  int bits;
  int outputs;  ///< of a tile
  bool is_paired;
  Divisor pairs;
  Divisor stride;   ///< in a tile's cells
  int cell_step;    ///< from one of those to the next, in the field
  int output_step;  ///< and from one of a tile's outputs to the next
  Divisor phases;
  unsigned first_phase;  ///< of the batch's first tile
  /// Each phase has so many outputs, and the first `longer_phases` have one more.
  Index phase_outputs;
  unsigned longer_phases;

  /// The output of a tile whose window begins at a cell, or -1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int output_at(int cell, int count) const {
    const bool begins_window = stride.pop_digit(cell) == 0;
    return begins_window && cell < count ? cell : -1;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cell_of(unsigned index) const {
    return static_cast<int>(index >> shift & ((1U << bits) - 1));
  }
};

/// The outputs of one tile along an axis.
struct TileSide {
  Index first;
  int count;  ///< may be none
};

/// A pair of tiles, in one channel or for one filter.
struct TilePair {
  int n;
  int group;
  int in_group;
  int number;  ///< in the batch, for all channels and filters
  int place[3];
};

/// The fields of a batch. Their axes of one cell for each tile come last.
template <class T>
struct TiledFields : Images<T> {
  /// A cell past the tile's last window is 0, whatever the field holds.
  static constexpr Index unused_cell = -2;

  TileAxis tiles[3];
  bool images_first;  ///< as they share lines of memory, their pairs follow each other
  Divisor images;
  Divisor channels;  ///< of a group
  Divisor filters;
  const T* bias;
  T scale;

  /// The arrays of a pair follow each other.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TilePair pair_of(int array,
                                                             const Divisor& arrays) const {
    TilePair pair{};
    pair.in_group = arrays.pop_digit(array);
    pair.number = array;
    if (images_first) pair.n = images.pop_digit(array);
    pair.place[2] = tiles[2].pairs.pop_digit(array);
    pair.place[1] = tiles[1].pairs.pop_digit(array);
    pair.place[0] = tiles[0].pairs.pop_digit(array);
    if (!images_first) pair.n = images.pop_digit(array);
    pair.group = array;
    return pair;
  }

  /// `part` is 0 for the tile in the real parts, and 1 for the other.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TileSide side(const TilePair& pair, int part,
                                                          int along) const {
    const TileAxis& own = tiles[along];
    int tile = own.is_paired ? 2 * pair.place[along] + part : pair.place[along];
    unsigned phase = own.phases.pop_digit(tile) + own.first_phase;
    if (const unsigned phases = own.phases.value(); phase >= phases) {
      phase -= phases;
      ++tile;
    }
    const Index before = Index{tile} * own.outputs;
    const Index left = larger<Index>(own.phase_outputs + (phase < own.longer_phases) - before, 0);
    return {phase + before * own.output_step, static_cast<int>(smaller<Index>(left, own.outputs))};
  }

  /// The cells that a tile's windows hold.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int used_cells(int along, const TileSide& own) const {
    if (own.count == 0) return 0;
    return (own.count - 1) * tiles[along].stride.value() + static_cast<int>(this->axis(along).taps);
  }

  /// Of a tile's cell, in the padded input.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index position(int along, const TileSide& own,
                                                           int cell) const {
    return this->axis(along).position(own.first, Index{0}) + Index{cell} * tiles[along].cell_step;
  }

  /// The cell of the input, constant_cell or unused_cell.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index source(int along, const TileSide& own,
                                                         int cell) const {
    if (cell >= used_cells(along, own)) return unused_cell;
    return this->axis(along).source(position(along, own, cell));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T value_outside(Index source) const {
    return source == unused_cell ? 0 : this->fill;
  }

  /// The output whose window begins at a cell, or a negative number.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index target(int along, const TileSide& own,
                                                         int cell) const {
    const int number = tiles[along].output_at(cell, own.count);
    return number < 0 ? -1 : own.first + Index{number} * tiles[along].output_step;
  }
};

/// A block has the lowest `low` bits of the index, and as many as fit after `skipped` more. The
/// innermost pass has neither.
struct BlockBits {
  int block_bits;
  int low;
  int skipped;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned index(unsigned block, unsigned point) const {
    const unsigned between = block & ((1U << skipped) - 1);
    return (point & ((1U << low) - 1)) | between << low | point >> low << (low + skipped) |
           block >> skipped << (block_bits + skipped);
  }
};

template <class T>
struct FourierPass {
  TiledFields<T> fields;
  math::CyclicRoots<T> roots;
  BlockBits bits;
  int tile_bits;
  unsigned levels;  ///< the block's own bits that it transforms
  int arrays;

  // Its steps, in order. Without `gathers` it reads its arrays, and without `scatters` it writes
  // them.
  bool gathers = false;
  bool forward = false;
  bool multiplies = false;  ///< after no forward step, it sums over the arrays of `channels`
  bool inverse = false;
  bool scatters = false;

  T* points = nullptr;
  const T* channels = nullptr;
  const T* spectra = nullptr;  ///< (group, k, c), from the batch's first group on
  int spectrum_bits = 0;
  /// From each bit of a place in a tile's spectrum to an offset in the filter's.
  int spectrum_steps[max_tile_bits] = {};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_innermost() const { return bits.low == 0; }
  [[nodiscard]] Index blocks() const { return Index{arrays} << (tile_bits - bits.block_bits); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int spectrum_offset(unsigned place) const {
    int offset = 0;
    KARYON_UNROLL_BY(28)
    for (int bit = 0; bit < max_tile_bits; ++bit)
      offset += (place >> bit & 1) != 0 ? spectrum_steps[bit] : 0;
    return offset;
  }

  /// Those of a pair's filter and first channel.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* spectra_of(const TilePair& pair) const {
    const Index filter = Index{pair.group} * fields.filters.value() + pair.in_group;
    return spectra + (2 * filter * fields.channels.value() << spectrum_bits);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* channels_of(const TilePair& pair) const {
    return channels + (2 * Index{pair.number} * fields.channels.value() << tile_bits);
  }
};

/// x times the conjugate of w, as a correlation needs, added to `sum`.
template <class Point>
KARYON_INLINE Point add_correlation(const Point& sum, const Point& x, const Point& w) {
  return {sum.re + x.re * w.re + x.im * w.im, sum.im + x.im * w.re - x.re * w.im};
}

template <class T>
void transform_in_teams(Executor exec, const FourierPass<T>& pass);

/// `buffers` has a block for each thread that it may use.
template <class T>
void transform_in_vectors(Executor exec, const FourierPass<T>& pass, std::span<T> buffers);

template <class T>
void fill_cyclic_roots(Executor exec, std::span<math::ComplexPoint<T>> table);

/// Puts the taps of each filter and channel in the real parts of a tile of zeros. A tap's point is
/// the sum of its indices times `steps`.
template <class T>
void spread_taps(Executor exec, const Strided<const T, 6>& taps, const std::array<Index, 3>& steps,
                 int tile_bits, int lane_bits, std::span<T> tiles);

}  // namespace karyon::detail::conv2d_kernels
