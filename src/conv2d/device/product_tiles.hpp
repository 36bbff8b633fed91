// Three ways for a team to multiply 128 patches by a pack of filters, a few terms at a time. Each
// says how a stage lies in scratch, and which sums a thread holds.
#pragma once

#include "backend/matrix_instruction.hpp"
#include "backend/split_product.hpp"
#include "backend/teams.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {

/// From one of a thread's positions to the next.
inline constexpr int position_step = 8;

/// Starts to copy the weights of up to Depth terms. Zeros stand for the rest.
template <class T, int Depth, int Pitch>
KOKKOS_FORCEINLINE_FUNCTION void stage_weight_packets(unsigned thread, const T* weights, int terms,
                                                      Packet<T> (&to)[Depth][Pitch]) {
  constexpr int packets = product_pack / Packet<T>::count;
  KARYON_UNROLL
  for (int turn = 0; turn < Depth * packets / tile_positions; ++turn) {
    const auto term = static_cast<int>(turn * (tile_positions / packets) + thread / packets);
    Packet<T>* const packet = &to[term][thread % packets];
    if (term < terms) {
      copy_to_scratch<false>(
          packet, reinterpret_cast<const Packet<T>*>(weights) + turn * tile_positions + thread);
    } else {
      *packet = {};
    }
  }
}

/// A thread has 8 x 8 sums, and so 64 multiply-adds for the 16 numbers that it reads.
template <class T>
class PlainTile {
  static constexpr int count = Packet<T>::count;

 public:
  static constexpr int rows = 8;
  static constexpr int columns = 8;
  static constexpr int depth = 64 / sizeof(T);
  static constexpr int term_pitch = tile_positions + count;
  static constexpr int resident_teams = 16 / sizeof(T);

  struct Stage {
    Packet<T> patches[depth][term_pitch / count];
    Packet<T> weights[depth][product_pack / count];

    /// A thread's positions are 8 apart, so that neighbours write side by side, but outputs
    /// packets.
    KOKKOS_FORCEINLINE_FUNCTION T* patch(int position) {
      return &patches[0][position / 8 / count * 8 + position % 8].value[position / 8 % count];
    }
  };

  /// A warp is 8 x 4 threads in Z order, in which scratch serves their packets fastest.
  KOKKOS_FORCEINLINE_FUNCTION explicit PlainTile(int thread)
      : thread_(thread),
        first_position_(thread / 32 % 2 * 64 + thread / 2 % 8),
        first_filter_((thread / 64 * 4 + thread / 16 % 2 * 2 + thread % 2) * columns) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int position(int row) const {
    return first_position_ + position_step * row;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int filter(int column) const {
    return first_filter_ + column;
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_weights(Stage& stage, const T* weights, int terms) const {
    stage_weight_packets(thread_, weights, terms, stage.weights);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Stage& stage, T (&sums)[rows][columns]) const {
    const int first_packet = first_position_ / 8 / count * 8 + first_position_ % 8;
    KARYON_UNROLL_BY(4)
    for (int term = 0; term < depth; ++term) {
      Packet<T> x[rows / count];
      Packet<T> w[columns / count];
      KARYON_UNROLL
      for (int part = 0; part < rows / count; ++part) {
        x[part] = stage.patches[term][first_packet + 8 * part];
        w[part] = stage.weights[term][first_filter_ / count + part];
      }
      KARYON_UNROLL
      for (int i = 0; i < rows; ++i) {
        KARYON_UNROLL
        for (int k = 0; k < columns; ++k)
          sums[i][k] += x[i / count].value[i % count] * w[k / count].value[k % count];
      }
    }
  }

 private:
  int thread_;
  int first_position_;
  int first_filter_;
};

/// A warp takes 32 positions through a matrix instruction.
class WarpTile {
 public:
  static constexpr int rows = 4;
  static constexpr int columns = 16;
  /// The four terms that a warp reads at once lie in different banks.
  static constexpr int term_pitch = tile_positions + 4;
  static constexpr int resident_teams = 3;

  KOKKOS_FORCEINLINE_FUNCTION explicit WarpTile(int thread) : thread_(thread) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int position(int row) const {
    return thread_ / 32 * 32 + thread_ % 32 / 4 + position_step * row;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int filter(int column) const {
    return column / 2 * 8 + thread_ % 4 * 2 + column % 2;
  }

 protected:
  int thread_;
};

class MatrixTile : public WarpTile {
 public:
  using WarpTile::WarpTile;
  static constexpr int depth = 8;

  struct Stage {
    double patches[depth * term_pitch];
    double weights[depth * product_pack];

    KOKKOS_FORCEINLINE_FUNCTION double* patch(int position) { return patches + position; }
  };

  KOKKOS_FORCEINLINE_FUNCTION void stage_weights(Stage& stage, const double* weights,
                                                 int terms) const {
    KARYON_UNROLL
    for (int turn = 0; turn < 4; ++turn) {
      double* const to = stage.weights + turn * tile_positions + thread_;
      if (const int term = turn / 2 * 4 + thread_ % 4; term < terms) {
        copy_to_scratch<true>(to, weights + term * product_pack + turn % 2 * 32 + thread_ / 4);
      } else {
        *to = 0;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Stage& stage, double (&sums)[rows][columns]) const {
    add_matrix_product<depth>(
        sums, thread_ % 32,
        [&](int row, int term) { return stage.patches[term * term_pitch + position(row)]; },
        stage.weights);
  }
};

/// Its sums are right where they are all finite.
class SplitTile : public WarpTile {
 public:
  using WarpTile::WarpTile;
  static constexpr int depth = split_product_depth;
  /// From so many terms on, the bound of plain sums holds for it too.
  static constexpr int min_terms = 128;

  struct Stage {
    float patches[depth * term_pitch];
    Packet<float> weights[depth][product_pack / 4 + 1];

    KOKKOS_FORCEINLINE_FUNCTION float* patch(int position) { return patches + position; }
  };

  KOKKOS_FORCEINLINE_FUNCTION void stage_weights(Stage& stage, const float* weights,
                                                 int terms) const {
    stage_weight_packets(thread_, weights, terms, stage.weights);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Stage& stage, float (&sums)[rows][columns]) const {
    add_split_product(
        sums, thread_ % 32,
        [&](int row, int term) { return stage.patches[term * term_pitch + position(row)]; },
        [&](int filter, int term) {
          return reinterpret_cast<const float*>(stage.weights[term])[filter];
        });
  }
};

}  // namespace karyon::detail::conv2d_kernels
