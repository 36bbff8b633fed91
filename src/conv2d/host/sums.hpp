// Three ways to sum a block of outputs from its patch, on host vectors.
#pragma once

#include <algorithm>

#include "conv2d/host/buffers.hpp"
#include "conv2d/host/prefetch.hpp"

namespace karyon::detail::conv2d_kernels {

/// One stage of a block, for some packs of filters.
template <class T>
struct StageTerms {
  const T* patch;
  std::span<const Term> terms;
  bool continues;  ///< the sums have earlier terms
  const T* weights;
  int pack_bits;  ///< of the number of filters in a pack
  Index pack_stride;
  T* sums;
  Lookahead lookahead;

  [[nodiscard]] const T* weights_of(Index filter) const {
    return weights + (filter >> pack_bits) * pack_stride + (filter & ((1 << pack_bits) - 1));
  }
};

/// Each input that is loaded serves a pack of filters, or a part of one.
template <class T, int PackSize>
struct SumsAlongRows : StageTerms<T> {
  std::span<const int> places;
  Index packs;
  Index sums_pitch;  ///< from one filter to the next

  void add() {
    constexpr int vectors = max_tile_sums / std::max(PackSize, 3);
    this->lookahead.spread_over(ceil_div(std::ssize(places), vectors) * packs);
    add_from<vectors>(0);
  }

  /// From `first` on, Vectors at a time while that many are needed, then in smaller steps.
  template <int Vectors>
  void add_from(Index first) {
    for (; first + Vectors <= std::ssize(places); first += Vectors) {
      for (Index pack = 0; pack < packs; ++pack) {
        this->lookahead.step();
        add_tile<Vectors>(&places[first], this->weights_of(pack * PackSize),
                          this->sums + pack * PackSize * sums_pitch + first * lanes<T>);
      }
    }
    if constexpr (Vectors > 1) add_from<(Vectors + 1) / 2>(first);
  }

  /// Kept out of line, so that its sums have every register to themselves.
  template <int Vectors>
  [[gnu::noinline]] void add_tile(const int* in_patch, const T* first_pack, T* results) const {
    const auto result = [&, pitch = sums_pitch](int i) {
      return results + i / Vectors * pitch + i % Vectors * lanes<T>;
    };
    const T* corners[Vectors];
    KARYON_UNROLL
    for (int v = 0; v < Vectors; ++v) corners[v] = this->patch + in_patch[v];
    Vector<T> tile[PackSize * Vectors];
    KARYON_UNROLL_BY(24)
    for (int i = 0; i < PackSize * Vectors; ++i)
      tile[i] = this->continues ? load(result(i)) : Vector<T>{};
    for (const Term& term : this->terms) {
      const T* const pack = first_pack + term.weight;
      Vector<T> x[Vectors];
      KARYON_UNROLL
      for (int v = 0; v < Vectors; ++v) x[v] = load(corners[v] + term.cell);
      KARYON_UNROLL_BY(24)
      for (int i = 0; i < PackSize * Vectors; ++i) tile[i] += pack[i / Vectors] * x[i % Vectors];
    }
    KARYON_UNROLL_BY(24)
    for (int i = 0; i < PackSize * Vectors; ++i) store(result(i), tile[i]);
  }
};

/// Each input that is loaded serves vectors of filters. The sums are (place, filter).
template <class T>
struct SumsAcrossFilters : StageTerms<T> {
  static constexpr int max_places = 6;

  std::span<const int> places;
  Index filters;
  Index sums_pitch;  ///< from one place to the next

  void add() {
    constexpr int vectors = max_tile_sums / max_places;
    this->lookahead.spread_over(ceil_div(std::ssize(places), max_places) *
                                ceil_div(filters, vectors * lanes<T>));
    add_from<vectors>(0);
  }

  /// From `filter` on, Vectors at a time while that many are needed, then in smaller steps.
  template <int Vectors>
  void add_from(Index filter) {
    for (; filter + (Vectors - 1) * lanes<T> < filters; filter += Vectors * lanes<T>) {
      Index place = 0;
      for (; place + max_places <= std::ssize(places); place += max_places) {
        this->lookahead.step();
        add_tile<max_places, Vectors>(place, filter);
      }
      for (; place + 2 <= std::ssize(places); place += 2) add_tile<2, Vectors>(place, filter);
      if (place < std::ssize(places)) add_tile<1, Vectors>(place, filter);
    }
    if constexpr (Vectors > 1) add_from<Vectors / 2>(filter);
  }

  template <int Count, int Vectors>
  [[gnu::noinline]] void add_tile(Index place, Index filter) const {
    const auto result = [first = this->sums + place * sums_pitch + filter, pitch = sums_pitch](
                            int i) { return first + i / Vectors * pitch + i % Vectors * lanes<T>; };
    const T* corners[Count];
    KARYON_UNROLL
    for (int p = 0; p < Count; ++p) corners[p] = this->patch + places[place + p];
    const T* packs[Vectors];
    KARYON_UNROLL
    for (int v = 0; v < Vectors; ++v) packs[v] = this->weights_of(filter + v * lanes<T>);
    Vector<T> tile[Count * Vectors];
    KARYON_UNROLL_BY(24)
    for (int i = 0; i < Count * Vectors; ++i)
      tile[i] = this->continues ? load(result(i)) : Vector<T>{};
    for (const Term& term : this->terms) {
      Vector<T> w[Vectors];
      KARYON_UNROLL
      for (int v = 0; v < Vectors; ++v) w[v] = load(packs[v] + term.weight);
      KARYON_UNROLL_BY(24)
      for (int i = 0; i < Count * Vectors; ++i)
        tile[i] += corners[i / Vectors][term.cell] * w[i % Vectors];
    }
    KARYON_UNROLL_BY(24)
    for (int i = 0; i < Count * Vectors; ++i) store(result(i), tile[i]);
  }
};

/// For one filter, whose rows of taps meet consecutive rows of the patch. A strip of vectors runs
/// down the block, so that each input that is loaded serves several rows of taps. The terms are
/// those of the first row.
template <class T>
struct SumsDownColumns : StageTerms<T> {
  static constexpr int max_height = max_strip_height;
  static constexpr int max_taps = vector_bytes == 64 ? 8 : 5;

  const PatchShape& shape;
  Triple outputs;
  Index tap_rows;
  Index weights_down;
  Index width = round_up(outputs[2], lanes<T>);  ///< of the sums' rows

  void add() {
    this->lookahead.spread_over(outputs[0] * ceil_div(outputs[1], max_height) * width / lanes<T>);
    const auto taps = static_cast<int>(equal_part(tap_rows, max_taps));
    for (Index plane = 0; plane < outputs[0]; ++plane) add_from<max_height>(plane, 0, taps);
  }

  template <int Height>
  void add_from(Index plane, Index row, int taps) {
    for (; row + Height <= outputs[1]; row += Height) {
      const T* const corner = this->patch + plane * shape.plane_size() + row * shape.pitch();
      T* const results = this->sums + (plane * outputs[1] + row) * width;
      for (Index q = 0; q < width; q += lanes<T>) {
        this->lookahead.step();
        for (Index r = 0; r < tap_rows; r += taps) {
          with_constant<1, max_taps>(
              smaller(taps, static_cast<int>(tap_rows - r)),
              [&](auto count) { add_tap_rows<Height, count()>(corner + q, r, results + q); });
        }
      }
    }
    if constexpr (Height > 1) add_from<Height == max_height ? Height / 2 : 1>(plane, row, taps);
  }

  template <int Height, int Taps>
  [[gnu::noinline]] void add_tap_rows(const T* corner, Index first_r, T* results) const {
    const Index pitch = shape.pitch();
    const bool started = this->continues || first_r > 0;
    corner += first_r * pitch;
    Vector<T> strip[Height];
    KARYON_UNROLL
    for (int p = 0; p < Height; ++p) strip[p] = started ? load(results + p * width) : Vector<T>{};
    for (const Term& term : this->terms) {
      T taps[Taps];
      KARYON_UNROLL
      for (int r = 0; r < Taps; ++r)
        taps[r] = this->weights[term.weight + (first_r + r) * weights_down];
      const T* cell = corner + term.cell;
      KARYON_UNROLL
      for (int row = 0; row < Height + Taps - 1; ++row, cell += pitch) {
        const Vector<T> x = load(cell);
        KARYON_UNROLL
        for (int r = 0; r < Taps; ++r) {
          if (row >= r && row - r < Height) strip[row - r] += taps[r] * x;
        }
      }
    }
    KARYON_UNROLL
    for (int p = 0; p < Height; ++p) store(results + p * width, strip[p]);
  }
};

}  // namespace karyon::detail::conv2d_kernels
