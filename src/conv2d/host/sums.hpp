// Two ways to sum a block of outputs from its patch, on host vectors.
#pragma once

#include <algorithm>

#include "conv2d/host/prefetch.hpp"

namespace karyon::detail::conv2d_kernels {

/// The sums that the vector registers hold beside their operands.
inline constexpr int max_tile_sums = vector_bytes == 64 ? 24 : 12;
inline constexpr int max_vector_pack = max_tile_sums / 3;

/// Some channels of a block, for some packs of filters.
template <class T>
struct BlockTerms {
  const T* patch;
  const std::int32_t* offsets;  ///< of each term in the patch
  Index terms;
  bool continues;  ///< the sums have earlier terms
  const T* weights;
  T* sums;
  Lookahead lookahead;
};

/// Vectors run through the block's rows as if they were one. The few places between two rows are
/// summed too, and dropped. Each input that is loaded serves a pack of filters.
template <class T, int PackSize>
struct SumsAlongRows : BlockTerms<T> {
  Index pack_stride;
  Index packs;
  Index sums_pitch;  ///< from one filter to the next
  Index length;

  void add() {
    constexpr int vectors = max_tile_sums / std::max(PackSize, 3);
    this->lookahead.spread_over(ceil_div(length, vectors * lanes<T>) * packs);
    add_from<vectors>(0);
  }

  /// From `place` on, Vectors at a time while that many are needed, then in smaller steps.
  template <int Vectors>
  void add_from(Index place) {
    for (; place + (Vectors - 1) * lanes<T> < length; place += Vectors * lanes<T>) {
      for (Index pack = 0; pack < packs; ++pack) {
        this->lookahead.step();
        add_tile<Vectors>(this->patch + place, this->weights + pack * pack_stride,
                          this->sums + pack * PackSize * sums_pitch + place);
      }
    }
    if constexpr (Vectors > 1) add_from<(Vectors + 1) / 2>(place);
  }

  /// Kept out of line, so that its sums have every register to themselves.
  template <int Vectors>
  [[gnu::noinline]] void add_tile(const T* corner, const T* pack, T* results) const {
    const auto result = [&, pitch = sums_pitch](int i) {
      return results + i / Vectors * pitch + i % Vectors * lanes<T>;
    };
    Vector<T> tile[PackSize * Vectors];
    KARYON_UNROLL_BY(24)
    for (int i = 0; i < PackSize * Vectors; ++i)
      tile[i] = this->continues ? load(result(i)) : Vector<T>{};
    for (Index term = 0; term < this->terms; ++term, pack += PackSize) {
      Vector<T> x[Vectors];
      KARYON_UNROLL
      for (int v = 0; v < Vectors; ++v) x[v] = load(corner + this->offsets[term] + v * lanes<T>);
      KARYON_UNROLL_BY(24)
      for (int i = 0; i < PackSize * Vectors; ++i) tile[i] += pack[i / Vectors] * x[i % Vectors];
    }
    KARYON_UNROLL_BY(24)
    for (int i = 0; i < PackSize * Vectors; ++i) store(result(i), tile[i]);
  }
};

/// For one filter, whose rows of taps meet consecutive rows of the patch. A strip of vectors runs
/// down the block, so that each input that is loaded serves several rows of taps.
template <class T>
struct SumsDownColumns : BlockTerms<T> {
  static constexpr int max_height = 8;
  static constexpr int max_taps = vector_bytes == 64 ? 7 : 5;

  const Convolution<T>& problem;
  Index patch_pitch;
  Index rows;
  Index width;  ///< of the sums' rows: whole vectors

  void add() {
    this->lookahead.spread_over(ceil_div(rows, max_height) * width / lanes<T>);
    add_from<max_height>(0);
  }

  template <int Height>
  void add_from(Index row) {
    for (; row + Height <= rows; row += Height) {
      for (Index q = 0; q < width; q += lanes<T>) {
        this->lookahead.step();
        add_strip<Height>(this->patch + row * patch_pitch + q, this->sums + row * width + q);
      }
    }
    if constexpr (Height > 1) add_from<Height == max_height ? Height / 2 : 1>(row);
  }

  template <int Height>
  void add_strip(const T* corner, T* results) const {
    for (Index r = 0; r < problem.rows.taps; r += max_taps) {
      const auto taps = static_cast<int>(std::min<Index>(problem.rows.taps - r, max_taps));
      with_constant<1, max_taps>(
          taps, [&](auto count) { add_tap_rows<Height, count()>(corner, r, results); });
    }
  }

  template <int Height, int Taps>
  [[gnu::noinline]] void add_tap_rows(const T* corner, Index first_r, T* results) const {
    const Index down = problem.weights.stride[3];
    const Index across = problem.weights.stride[4];
    const bool started = this->continues || first_r > 0;
    Vector<T> strip[Height];
    KARYON_UNROLL
    for (int p = 0; p < Height; ++p) strip[p] = started ? load(results + p * width) : Vector<T>{};
    for (Index channel = 0; channel < this->terms; channel += problem.weights.stride[2]) {
      for (Index s = 0, term = channel + first_r * down; s < problem.columns.taps;
           ++s, term += across) {
        T taps[Taps];
        KARYON_UNROLL
        for (int r = 0; r < Taps; ++r) taps[r] = this->weights[term + r * down];
        const T* cell = corner + this->offsets[term];
        KARYON_UNROLL
        for (int row = 0; row < Height + Taps - 1; ++row, cell += patch_pitch) {
          const Vector<T> x = load(cell);
          KARYON_UNROLL
          for (int r = 0; r < Taps; ++r) {
            if (row >= r && row - r < Height) strip[row - r] += taps[r] * x;
          }
        }
      }
    }
    KARYON_UNROLL
    for (int p = 0; p < Height; ++p) store(results + p * width, strip[p]);
  }
};

}  // namespace karyon::detail::conv2d_kernels
