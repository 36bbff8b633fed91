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
      : pass_(pass), buffer_(reinterpret_cast<Points*>(buffer)) {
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
    const bool in_place = pass_.is_innermost() && !pass_.gathers && !pass_.scatters;
    x_ = in_place ? points + (index_of(0) >> lane_bits) : buffer_;
    const BlockRuns<T> runs(pass_, x_, block_);
    if (pass_.gathers) {
      runs.gather(fields.pair_of(array, fields.channels));
    } else if (!in_place && (pass_.forward || !pass_.multiplies)) {
      for_each_vector(points, [](Points& own, const Points& far) { own = far; });
    }
    const TilePair pair = fields.pair_of(array, fields.filters);
    take_levels(pair);
    if (pass_.scatters) return runs.scatter(pair);
    if (!in_place) for_each_vector(points, [](const Points& own, Points& far) { far = own; });
  }

 private:
  using Points = math::ComplexPoint<Vector<T>>;
  using Square = Points[lanes<T>];

  static constexpr int block_bits = host_block_bits<T>;
  static constexpr int vectors = 1 << (block_bits - lane_bits);
  /// The points of a group, and their roots, fill the registers.
  static constexpr int round_bits = vector_bytes == 64 ? 3 : 2;
  static constexpr unsigned all_levels = (1U << round_bits) - 1;

  [[nodiscard]] unsigned index_of(unsigned vector) const {
    return pass_.bits.index(block_, vector << lane_bits);
  }

  template <class Move>
  void for_each_vector(Points* array, const Move& move) const {
    const int run = pass_.is_innermost() ? vectors : 1 << (pass_.bits.low - lane_bits);
    for (int first = 0; first < vectors; first += run) {
      Points* const own = x_ + first;
      Points* const far = array + (index_of(first) >> lane_bits);
      for (int v = 0; v < run; ++v) move(own[v], far[v]);
    }
  }

  /// Its lowest bit. The last may overlap the one before.
  [[nodiscard]] int window_of(int round) const {
    return larger(block_bits - (round + 1) * round_bits, low_);
  }

  /// Below the top round, each part goes down and up again while it is in the first-level cache.
  void take_levels(const TilePair& pair) {
    const int rounds = ceil_div(block_bits - low_, round_bits);
    const int part = 1 << (window_of(1) + round_bits - lane_bits);
    if (pass_.forward) take_round<Direction::forward>(0, 0, vectors);
    for (int first = 0; first < vectors; first += part) {
      for (int round = 1; round < rounds && pass_.forward; ++round)
        take_round<Direction::forward>(round, first, first + part);
      if (pass_.is_innermost()) take_squares(pair, first, first + part);
      for (int round = rounds - 1; round > 0 && pass_.inverse; --round)
        take_round<Direction::inverse>(round, first, first + part);
    }
    if (pass_.inverse) take_round<Direction::inverse>(0, 0, vectors);
  }

  template <Direction Way>
  [[gnu::noinline]] void take_round(int round, int begin, int end) const {
    const int window = window_of(round);
    const unsigned levels =
        (pass_.levels & ((1U << (block_bits - round * round_bits)) - 1)) >> window;
    if (levels == all_levels) return take_groups<Way>(all_levels, window, begin, end);
    if (levels != 0) take_groups<Way>(levels, window, begin, end);
  }

  template <Direction Way>
  KARYON_INLINE void take_groups(unsigned levels, int window, int begin, int end) const {
    const Index step = 1 << (window - lane_bits);
    const math::CyclicRoots<T> roots = pass_.roots;
    const BlockBits bits = pass_.bits;
    const unsigned block = block_;
    Points* const points = x_;
    for (Index first = begin; first < end; first += step << round_bits) {
      // The groups of one node share their roots.
      const unsigned index = bits.index(block, first << lane_bits);
      math::ComplexPoint<T> shared[1 << round_bits];
      KARYON_UNROLL
      for (int slot = 1; slot < 1 << round_bits; ++slot) {
        const int depth = depth_of(slot);
        const int bit = round_bits - 1 - depth;
        if ((levels >> bit & 1) != 0)
          shared[slot] =
              roots.at(index, window + bits.skipped + bit, slot - (1 << depth), depth > 0);
      }
      for (Points* group = points + first; group < points + first + step; ++group) {
        Points x[1 << round_bits];
        KARYON_UNROLL
        for (int k = 0; k < 1 << round_bits; ++k) x[k] = group[k * step];
        math::transform_bits<Way, round_bits>(x, levels, [&](int bit, int child) {
          return shared[(1 << (round_bits - 1 - bit)) + child];
        });
        KARYON_UNROLL
        for (int k = 0; k < 1 << round_bits; ++k) group[k * step] = x[k];
      }
    }
  }

  /// The lowest levels each way, and the product between them. A spectrum stays transposed.
  [[gnu::noinline]] void take_squares(const TilePair& pair, int begin, int end) {
    int offset = pass_.spectrum_offset(index_of(begin));
    for (int first = begin; first < end; first += lanes<T>) {
      if (first > begin) offset += carries_[std::countr_zero(static_cast<unsigned>(first))];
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
      multiply(square, pair, index, offset);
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

  void multiply(Square& square, const TilePair& pair, unsigned place, int first) const {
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

  /// From the square before to one whose first vector's number has so many trailing zeros.
  [[nodiscard]] std::array<int, block_bits> carries() const {
    std::array<int, block_bits> steps{};
    for (int bit = 2 * lane_bits, below = 0; bit < block_bits; below += pass_.spectrum_steps[bit++])
      steps[bit - lane_bits] = pass_.spectrum_steps[bit] - below;
    return steps;
  }

  Square lane_roots_{};
  const FourierPass<T>& pass_;
  Points* buffer_;
  Points* x_ = nullptr;
  int low_ = larger(pass_.bits.low, lane_bits);  ///< the lowest bit of any round
  unsigned block_ = 0;
  // In the filter's spectrum.
  std::array<int, lanes<T>> lane_offsets_ = offsets_from(0);
  std::array<int, lanes<T>> row_offsets_ = offsets_from(lane_bits);
  std::array<int, block_bits> carries_ = carries();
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
