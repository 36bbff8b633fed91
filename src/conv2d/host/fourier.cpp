// A pass of the fft method on host vectors. A thread copies a block to its buffer, with
// neighbouring points in the lanes. For the levels within a vector, it transposes a square of them.
#include "conv2d/fourier_pass.hpp"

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
    if (pass_.gathers) {
      gather(fields.pair_of(array, fields.channels));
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
    if (pass_.scatters) return scatter(fields.pair_of(array, fields.filters));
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

  /// Calls `visit(run, part, sides, cells)` for the runs of a block along its lowest axis.
  /// Every side is whole vectors.
  template <class Visit>
  void for_each_run(const TilePair& pair, const Visit& visit) const {
    const TiledFields<T>& fields = pass_.fields;
    const int run_bits =
        smaller(fields.tiles[lowest_].bits, pass_.is_innermost() ? block_bits : pass_.bits.low);
    const int count = 1 << (run_bits - lane_bits);
    for (int part = 0; part < 2; ++part) {
      const std::array sides{fields.side(pair, part, 0), fields.side(pair, part, 1),
                             fields.side(pair, part, 2)};
      for (int first = 0; first < vectors; first += count) {
        const unsigned index = index_of(first);
        visit(std::span(x_ + first, count), part == 0 ? &Points::re : &Points::im, sides,
              std::array{fields.tiles[0].cell_of(index), fields.tiles[1].cell_of(index),
                         fields.tiles[2].cell_of(index)});
      }
    }
  }

  void gather(const TilePair& pair) const {
    const TiledFields<T>& fields = pass_.fields;
    const ImageAxis& axis = fields.axis(lowest_);
    const Index stride = fields.input.stride[2 + lowest_];
    const Index channel = Index{pair.group} * fields.channels.value() + pair.in_group;
    for_each_run(pair, [&](std::span<Points> run, auto part, const auto& sides, const auto& cells) {
      Index at[3] = {};
      for (int along = 0; along < 3; ++along) {
        if (along != lowest_) at[along] = fields.source(along, sides[along], cells[along]);
      }
      const Index least = std::ranges::min(at);
      const T* const line = least >= 0 && axis.size > 0
                                ? &fields.input(pair.n, channel, at[0], at[1], at[2])
                                : nullptr;
      const TileSide& side = sides[lowest_];
      const Index left = axis.position(side.first, Index{0});
      const int used = least == fields.unused_cell ? 0 : fields.used_cells(lowest_, side);
      int cell = cells[lowest_];
      for (Points& points : run) {
        const bool is_used = cell + lanes<T> <= used;
        if (cell >= used || (is_used && line == nullptr)) {
          points.*part = broadcast<T>(is_used ? fields.fill : 0);
        } else if (is_used && left + cell >= 0 && left + cell + lanes<T> <= axis.size) {
          const T* const from = line + (left + cell) * stride;
          points.*part = stride == 1
                             ? load(from)
                             : make_vector<T>([&](int lane) { return from[lane * stride]; });
        } else {
          for (int lane = 0; lane < lanes<T>; ++lane) {
            const Index w = fields.source(lowest_, side, cell + lane);
            (points.*part)[lane] =
                line != nullptr && w >= 0 ? line[w * stride] : fields.value_outside(w);
          }
        }
        cell += lanes<T>;
      }
    });
  }

  void scatter(const TilePair& pair) const {
    const TiledFields<T>& fields = pass_.fields;
    const Index stride = fields.output.stride[2 + lowest_];
    const bool is_dense = stride == 1 && fields.axis(lowest_).stride == 1;
    const Index filter = Index{pair.group} * fields.filters.value() + pair.in_group;
    const T bias = fields.bias[filter];
    for_each_run(pair, [&](std::span<Points> run, auto part, const auto& sides, const auto& cells) {
      Index at[3] = {};
      for (int along = 0; along < 3; ++along) {
        if (along != lowest_) at[along] = fields.target(along, sides[along], cells[along]);
      }
      if (std::ranges::min(at) < 0) return;
      T* const line = &fields.output(pair.n, filter, at[0], at[1], at[2]);
      const TileSide& side = sides[lowest_];
      int cell = cells[lowest_];
      if (!is_dense) {
        const int step = fields.axis(lowest_).stride;
        const Index end =
            smaller<Index>(side.count, ceil_div(cell + std::ssize(run) * lanes<T>, step));
        for (Index q = ceil_div<Index>(cell, step); q < end; ++q) {
          const auto place = static_cast<std::size_t>(q * step - cell);
          fields.finish(fields.scale * (run[place / lanes<T>].*part)[place % lanes<T>], bias,
                        line[(side.first + q) * stride]);
        }
        return;
      }
      for (const Points& points : run) {
        const int left = side.count - cell;
        if (left <= 0) return;
        T* const to = line + side.first + cell;
        Vector<T> result = fields.alpha * (fields.scale * points.*part) + fields.alpha * bias;
        if (fields.beta != 0) result += fields.beta * load_first(to, left);
        store_first(to, left, result);
        cell += lanes<T>;
      }
    });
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
  /// The last axis of more than one cell.
  int lowest_ = pass_.fields.tiles[2].bits > 0 ? 2 : pass_.fields.tiles[1].bits > 0 ? 1 : 0;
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
