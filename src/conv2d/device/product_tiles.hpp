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

/// The weights of a team's filters, whose terms lie a pack's size apart.
template <class T>
class TileWeights {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TileWeights(const Convolution<T>& problem, int group,
                                          int first_filter)
      : problem_(problem), group_(group), first_filter_(first_filter) {}

  /// Its first term. The last filters stand in for those that the packs lack.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* filter(int number) const {
    int pack = first_filter_ + number;
    const int in_pack = pack & (pitch() - 1);
    pack = pitch() == product_pack ? pack / product_pack : pack / register_pack;
    return &problem_.weights(group_, smaller<Index>(pack, problem_.packs() - 1), 0, 0, 0, 0,
                             in_pack);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int pitch() const {
    return static_cast<int>(problem_.pack_size());
  }

 private:
  const Convolution<T>& problem_;
  int group_;
  int first_filter_;
};

/// Starts to copy the weights of a stage, a packet at a time. Zeros follow the last term.
template <class T, int Depth, int Pitch>
class PacketStager {
 public:
  using Stage = Packet<T>[Depth][Pitch];

  KOKKOS_FORCEINLINE_FUNCTION PacketStager(unsigned thread, const TileWeights<T>& weights)
      : thread_(thread),
        pitch_(weights.pitch()),
        next_(weights.filter(thread % packets * Packet<T>::count) + thread / packets * pitch_) {}

  KOKKOS_FORCEINLINE_FUNCTION void copy_next(Stage& to, int terms_left) {
    constexpr int step = tile_positions / packets;
    KARYON_UNROLL
    for (int first = 0; first < Depth; first += step, next_ += step * pitch_) {
      const auto term = static_cast<int>(first + thread_ / packets);
      Packet<T>* const packet = &to[term][thread_ % packets];
      if (term < terms_left) {
        copy_to_scratch<false>(packet, reinterpret_cast<const Packet<T>*>(next_));
      } else {
        *packet = {};
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void skip(Index weights) { next_ += weights; }

 private:
  static constexpr int packets = product_pack / Packet<T>::count;

  unsigned thread_;
  int pitch_;
  const T* next_;
};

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

  using Stager = PacketStager<T, depth, product_pack / count>;

  struct Stage {
    Packet<T> patches[depth][term_pitch / count];
    typename Stager::Stage weights;

    /// A thread's positions are 8 apart, so that neighbours write side by side, but outputs
    /// packets.
    KOKKOS_FORCEINLINE_FUNCTION T* patch(int position) {
      return &patches[0][position / 8 / count * 8 + position % 8].value[position / 8 % count];
    }
  };

  /// A warp is 8 x 4 threads in Z order, in which scratch serves their packets fastest.
  KOKKOS_FORCEINLINE_FUNCTION explicit PlainTile(int thread)
      : first_position_(thread / 32 % 2 * 64 + thread / 2 % 8),
        first_filter_((thread / 64 * 4 + thread / 16 % 2 * 2 + thread % 2) * columns) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int position(int row) const {
    return first_position_ + position_step * row;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int filter(int column) const {
    return first_filter_ + column;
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

  class Stager {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Stager(int thread, const TileWeights<double>& weights)
        : thread_(thread),
          pitch_(weights.pitch()),
          next_(weights.filter(thread / 4) + thread % 4 * pitch_),
          to_other_filter_(
              static_cast<int>(weights.filter(32 + thread / 4) - weights.filter(thread / 4))) {}

    KOKKOS_FORCEINLINE_FUNCTION void copy_next(double* stage, int terms_left) {
      KARYON_UNROLL
      for (int turn = 0; turn < 4; ++turn) {
        double* const to = stage + turn * tile_positions + thread_;
        if (turn / 2 * 4 + thread_ % 4 < terms_left) {
          copy_to_scratch<true>(to, next_ + turn % 2 * to_other_filter_);
        } else {
          *to = 0;
        }
        next_ += turn % 2 * 4 * pitch_;
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void skip(Index weights) { next_ += weights; }

   private:
    int thread_;
    int pitch_;
    const double* next_;
    int to_other_filter_;
  };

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

  using Stager = PacketStager<float, depth, product_pack / 4 + 1>;

  struct Stage {
    float patches[depth * term_pitch];
    Stager::Stage weights;

    KOKKOS_FORCEINLINE_FUNCTION float* patch(int position) { return patches + position; }
  };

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
