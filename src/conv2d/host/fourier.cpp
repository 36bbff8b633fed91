// A pass of the fft method on host vectors. A thread copies a block to its buffer, with
// neighbouring points in the lanes. For the levels within a vector, it transposes a square of them.
#include "conv2d/host/block_runs.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

using math::Direction;

/// A group's roots lie level after level, from slot 1 on.
constexpr int depth_of(unsigned slot) { return static_cast<int>(std::bit_width(slot)) - 1; }

template <class T>
class BlockTransformer {
 public:
  static constexpr int lane_bits = std::countr_zero(unsigned{lanes<T>});

  BlockTransformer(const FourierPass<T>& pass, T* buffer)
      : pass_(pass), x_(reinterpret_cast<Points*>(buffer)) {
    // The root of a node is the product of the roots of its bits.
    for (int slot = 1; slot < lanes<T> && pass.is_innermost(); ++slot) {
      const int depth = depth_of(slot);
      const int bit = lane_bits - 1 - depth;
      if ((pass.levels >> bit & 1) == 0) continue;
      for (int lane = 0; lane < lanes<T>; ++lane) {
        const unsigned index = (lane << lane_bits) + ((slot - (1 << depth)) << (bit + 1));
        const auto root = pass.roots.at(index, bit, 0, false);
        lane_roots_[slot].re[lane] = root.re;
        lane_roots_[slot].im[lane] = root.im;
      }
    }
  }

  void transform(Index number) {
    const auto array = static_cast<int>(number >> (pass_.tile_bits - block_bits));
    block_ = static_cast<unsigned>(number - (Index{array} << (pass_.tile_bits - block_bits)));
    Points* const points =
        reinterpret_cast<Points*>(pass_.points) + (Index{array} << (pass_.tile_bits - lane_bits));
    const TiledFields<T>& fields = pass_.fields;
    const BlockRuns<T> runs(pass_, x_, block_);
    if (pass_.gathers) {
      runs.gather(fields.pair_of(array, fields.channels));
    } else if (pass_.forward || !pass_.multiplies) {
      for (int v = 0; v < vectors; ++v) x_[v] = points[index_of(v) >> lane_bits];
    }
    const int low = larger(pass_.bits.low, lane_bits);
    const int rounds = ceil_div(block_bits - low, round_bits);
    for (int round = 0; round < rounds && pass_.forward; ++round)
      take_round<Direction::forward>(round, low);
    if (pass_.is_innermost()) take_squares(fields.pair_of(array, fields.filters));
    for (int round = rounds - 1; round >= 0 && pass_.inverse; --round)
      take_round<Direction::inverse>(round, low);
    if (pass_.scatters) return runs.scatter(fields.pair_of(array, fields.filters));
    for (int v = 0; v < vectors; ++v) points[index_of(v) >> lane_bits] = x_[v];
  }

 private:
  using Points = math::ComplexPoint<Vector<T>>;
  using Square = Points[lanes<T>];

  static constexpr int block_bits = host_block_bits<T>;
  static constexpr int vectors = 1 << (block_bits - lane_bits);
  static constexpr int round_bits = 3;

  [[nodiscard]] unsigned index_of(unsigned vector) const {
    return pass_.bits.index(block_, vector << lane_bits);
  }

  template <Direction Way>
  void take_round(int round, int low) {
    const int top = block_bits - round * round_bits;
    const int window = larger(top - round_bits, low);
    const unsigned levels = (pass_.levels & ((1U << top) - 1)) >> window;
    const int step = 1 << (window - lane_bits);
    const math::CyclicRoots<T> roots = pass_.roots;
    for (int first = 0; first < vectors && levels != 0; first += step << round_bits) {
      // The groups of one node share their roots.
      math::ComplexPoint<T> shared[1 << round_bits];
      KARYON_UNROLL
      for (int slot = 1; slot < 1 << round_bits; ++slot) {
        const int depth = depth_of(slot);
        const int bit = round_bits - 1 - depth;
        if ((levels >> bit & 1) != 0)
          shared[slot] = roots.at(index_of(first), window + pass_.bits.skipped + bit,
                                  slot - (1 << depth), depth > 0);
      }
      for (Points* group = x_ + first; group < x_ + first + step; ++group) {
        Points x[1 << round_bits];
        KARYON_UNROLL
        for (int k = 0; k < 1 << round_bits; ++k) x[k] = group[k * step];
        math::transform_bits<Way, round_bits>(x, levels, [&](int bit, int block) {
          return shared[(1 << (round_bits - 1 - bit)) + block];
        });
        KARYON_UNROLL
        for (int k = 0; k < 1 << round_bits; ++k) group[k * step] = x[k];
      }
    }
  }

  /// The lowest levels each way, and the product between them. A spectrum stays transposed.
  void take_squares(const TilePair& pair) {
    for (int first = 0; first < vectors; first += lanes<T>) {
      Square& square = *reinterpret_cast<Square*>(x_ + first);
      const unsigned index = index_of(first);
      math::ComplexPoint<T> common[lane_bits] = {};
      for (int bit = 0; bit < lane_bits; ++bit) {
        if ((pass_.levels >> bit & 1) != 0) common[bit] = pass_.roots.at(index, bit, 0, false);
      }
      const auto root = [&](int bit, int block) {
        return math::ComplexRing<Vector<T>>::multiply(
            lane_roots_[(1 << (lane_bits - 1 - bit)) + block], common[bit]);
      };
      if (pass_.forward) {
        transpose_square(square);
        math::transform_bits<Direction::forward, lane_bits>(square, pass_.levels, root);
      }
      if (!pass_.multiplies) continue;
      multiply(square, pair, index);
      math::transform_bits<Direction::inverse, lane_bits>(square, pass_.levels, root);
      transpose_square(square);
    }
  }

  static void transpose_square(Square& square) {
    for (const auto part : {&Points::re, &Points::im}) {
      Vector<T> rows[lanes<T>];
      KARYON_UNROLL
      for (int row = 0; row < lanes<T>; ++row) rows[row] = square[row].*part;
      transpose<T>(rows);
      KARYON_UNROLL
      for (int row = 0; row < lanes<T>; ++row) square[row].*part = rows[row];
    }
  }

  void multiply(Square& square, const TilePair& pair, unsigned place) const {
    const int first = pass_.spectrum_offset(place);
    const T* spectrum = pass_.spectra_of(pair);
    const auto filter = [&](int row) {
      const int offset = first + row_offsets_[row];
      if (lanes_match_) return reinterpret_cast<const Points*>(spectrum)[offset >> lane_bits];
      Points w{};
      for (int lane = 0; lane < lanes<T>; ++lane) {
        const int point = offset + lane_offsets_[lane];
        const T* const part = spectrum + point + (point >> lane_bits << lane_bits);
        w.re[lane] = part[0];
        w.im[lane] = part[lanes<T>];
      }
      return w;
    };
    if (pass_.forward) {
      for (int row = 0; row < lanes<T>; ++row)
        square[row] = add_correlation(Points{}, square[row], filter(row));
      return;
    }
    const auto* channel =
        reinterpret_cast<const Points*>(pass_.channels_of(pair)) + (place >> lane_bits);
    std::ranges::fill(square, Points{});
    for (int c = 0; c < pass_.fields.channels.value(); ++c) {
      for (int row = 0; row < lanes<T>; ++row)
        square[row] = add_correlation(square[row], channel[row], filter(row));
      channel += Index{1} << (pass_.tile_bits - lane_bits);
      spectrum += Index{2} << pass_.spectrum_bits;
    }
  }

  [[nodiscard]] std::array<int, lanes<T>> offsets_from(int bit) const {
    std::array<int, lanes<T>> offsets{};
    for (int i = 0; i < lanes<T>; ++i) offsets[i] = pass_.spectrum_offset(i << bit);
    return offsets;
  }

  Square lane_roots_{};
  const FourierPass<T>& pass_;
  Points* x_;
  unsigned block_ = 0;
  // In the filter's spectrum.
  std::array<int, lanes<T>> lane_offsets_ = offsets_from(0);
  std::array<int, lanes<T>> row_offsets_ = offsets_from(lane_bits);
  bool lanes_match_ = std::ranges::all_of(
      lane_offsets_, [next = 0](int offset) mutable { return offset == next++; });
};

}  // namespace

template <class T>
int host_lane_bits() {
  return BlockTransformer<T>::lane_bits;
}

template <class T>
void transform_in_vectors(Executor exec, const FourierPass<T>& pass, std::span<T> buffers) {
  constexpr Index buffer = Index{2} << host_block_bits<T>;
  const int workers =
      smaller(worker_count(exec, pass.blocks()), static_cast<int>(std::ssize(buffers) / buffer));
  for_each_worker(exec, "karyon::conv2d::transform_in_vectors", pass.blocks(), workers,
                  [&](WorkerRange own) {
                    BlockTransformer<T> transformer(pass, &buffers[own.worker * buffer]);
                    for (Index block = own.begin; block < own.end; ++block)
                      transformer.transform(block);
                  });
}

KARYON_INSTANTIATE(KARYON_REALS, host_lane_bits)
KARYON_INSTANTIATE(KARYON_REALS, transform_in_vectors)

}  // namespace karyon::detail::conv2d_kernels
