// How a host thread moves a block of the fft method between the fields and its buffer.
#pragma once

#include "conv2d/fourier_pass.hpp"

namespace karyon::detail::conv2d_kernels {

/// A block is runs of whole vectors, along the last axis on which a tile has more than one cell.
template <class T>
class BlockRuns {
 public:
  using Points = math::ComplexPoint<Vector<T>>;

  BlockRuns(const FourierPass<T>& pass, Points* points, unsigned block)
      : pass_(pass), fields_(pass.fields), points_(points), block_(block) {}

  void gather(const TilePair& pair) const {
    const Index channel = Index{pair.group} * fields_.channels.value() + pair.in_group;
    const auto& input = fields_.input;
    const Index image = pair.n * input.stride[0] + channel * input.stride[1];
    const bool is_empty = input.extent[2 + lowest_] == 0;
    for_each_run(
        pair, input.stride,
        [&](int along, const TileSide& side, int cell) {
          return fields_.source(along, side, cell);
        },
        [&](std::span<Points> run, Part part, const TileSide& side, int cell, Index offset) {
          gather_run(run, part, side, cell,
                     offset < 0 || is_empty ? nullptr : input.data + image + offset,
                     offset == fields_.unused_cell ? 0 : fields_.used_cells(lowest_, side));
        });
  }

  void scatter(const TilePair& pair) const {
    const Index filter = Index{pair.group} * fields_.filters.value() + pair.in_group;
    const auto& output = fields_.output;
    T* const image = output.data + pair.n * output.stride[0] + filter * output.stride[1];
    for_each_run(
        pair, output.stride,
        [&](int along, const TileSide& side, int cell) {
          return fields_.target(along, side, cell);
        },
        [&](std::span<Points> run, Part part, const TileSide& side, int cell, Index offset) {
          if (offset < 0 || side.count == 0) return;
          scatter_run(run, part, side.count, cell,
                      image + offset + side.first * output.stride[2 + lowest_],
                      fields_.bias[filter]);
        });
  }

 private:
  using Part = Vector<T> Points::*;

  static constexpr int lane_bits = std::countr_zero(unsigned{lanes<T>});
  static constexpr int block_bits = host_block_bits<T>;

  /// Calls `visit(run, part, side, cell, offset)`. The offset is that of `place_of` on the other
  /// two axes, or the least of those if one is negative.
  template <class PlaceOf, class Visit>
  KARYON_INLINE void for_each_run(const TilePair& pair, const Index (&stride)[5],
                                  const PlaceOf& place_of, const Visit& visit) const {
    const int outer = lowest_ == 0 ? 1 : 0;
    const int inner = lowest_ == 2 ? 1 : 2;
    const int run_bits =
        smaller(fields_.tiles[lowest_].bits, pass_.is_innermost() ? block_bits : pass_.bits.low);
    const std::size_t count = 1 << (run_bits - lane_bits);
    for (int half = 0; half < 2; ++half) {
      const std::array sides{fields_.side(pair, half, 0), fields_.side(pair, half, 1),
                             fields_.side(pair, half, 2)};
      int plane = -1;
      Index far = 0;
      for (unsigned first = 0; first < 1U << block_bits; first += 1U << run_bits) {
        const unsigned index = pass_.bits.index(block_, first);
        if (const int cell = fields_.tiles[outer].cell_of(index); cell != plane)
          far = place_of(outer, sides[outer], plane = cell);
        const Index near = place_of(inner, sides[inner], fields_.tiles[inner].cell_of(index));
        visit(std::span(points_ + (first >> lane_bits), count),
              half == 0 ? &Points::re : &Points::im, sides[lowest_],
              fields_.tiles[lowest_].cell_of(index),
              smaller(far, near) < 0 ? smaller(far, near)
                                     : far * stride[2 + outer] + near * stride[2 + inner]);
      }
    }
  }

  /// A null line holds the constant.
  KARYON_INLINE void gather_run(std::span<Points> run, Part part, const TileSide& side, int cell,
                                const T* line, int used) const {
    const Index size = fields_.axis(lowest_).size;
    const Index step = fields_.tiles[lowest_].cell_step;
    const Index stride = fields_.input.stride[2 + lowest_];
    const Index ahead = lowest_ > 0 ? rows_ahead * fields_.input.stride[1 + lowest_] : 0;
    Index position = fields_.position(lowest_, side, cell);
    for (Points& points : run) {
      const int count = smaller(used - cell, lanes<T>);
      if (count <= 0) {
        points.*part = Vector<T>{};
      } else if (line == nullptr) {
        points.*part = repeated(fields_.fill, count);
      } else if (position < 0 || position + (count - 1) * step >= size) {
        points.*part = with_padding(line, position, count);
      } else {
        points.*part = spaced(line + position * stride, step * stride, count);
        prefetch_ahead(line + position * stride, ahead);
      }
      cell += lanes<T>;
      position += lanes<T> * step;
    }
  }

  // These three give `count` cells, and then zeros.

  KARYON_INLINE static Vector<T> repeated(T cell, int count) {
    const Vector<T> numbers = make_vector<T>([](int lane) { return lane; });
    return numbers < static_cast<T>(count) ? broadcast(cell) : Vector<T>{};
  }

  KARYON_INLINE static Vector<T> spaced(const T* first, Index jump, int count) {
    if (jump == 1) return load_first(first, count);
    if (count < lanes<T>)
      return make_vector<T>([&](int lane) { return lane < count ? first[lane * jump] : 0; });
    if (jump == -1)
      return shuffle<T>(load(first + 1 - lanes<T>), Vector<T>{},
                        [](int lane) { return lanes<T> - 1 - lane; });
    return make_vector<T>([&](int lane) { return first[lane * jump]; });
  }

  [[nodiscard]] Vector<T> with_padding(const T* line, Index position, int count) const {
    const ImageAxis axis = fields_.axis(lowest_);
    const Index step = fields_.tiles[lowest_].cell_step;
    const Index stride = fields_.input.stride[2 + lowest_];
    const Index length = (count - 1) * step;
    if (position + length < 0 || position >= axis.size) {
      const Index first = axis.source(position);
      if (first == ImageAxis::constant_cell) return repeated(fields_.fill, count);
      if (axis.boundary == Boundary::clamp) return repeated(line[first * stride], count);
      // Unless the cells turn or wrap on the way.
      const Index way = axis.source(position + length) - first;
      if (way == length || (way == -length && axis.boundary != Boundary::periodic))
        return spaced(line + first * stride, way < 0 ? -step * stride : step * stride, count);
    }
    T cells[2 * lanes<T>];
    int begin = 0;  // of the cells that one load takes
    int end = 0;
    if (step * stride == 1) {
      begin = static_cast<int>(std::clamp<Index>(-position, 0, count));
      end = static_cast<int>(std::clamp<Index>(axis.size - position, begin, count));
    }
    if (begin < end) store(cells + begin, load_first(line + position + begin, end - begin));
    for (const auto& [first, last] : {std::pair(0, begin), {end, count}}) {
      for (int lane = first; lane < last; ++lane) {
        const Index source = axis.source(position + lane * step);
        cells[lane] = source < 0 ? fields_.fill : line[source * stride];
      }
    }
    return load_first(cells, count);
  }

  /// `line` is at the first of the tile's `count` outputs.
  KARYON_INLINE void scatter_run(std::span<const Points> run, Part part, int count, int cell,
                                 T* line, T bias) const {
    const TileAxis& axis = fields_.tiles[lowest_];
    const Index stride = axis.output_step * fields_.output.stride[2 + lowest_];
    const int step = axis.stride.value();
    if (stride != 1 || step != 1) {
      const Index end = smaller<Index>(count, ceil_div(cell + std::ssize(run) * lanes<T>, step));
      for (Index q = ceil_div<Index>(cell, step); q < end; ++q) {
        const auto place = static_cast<std::size_t>(q * step - cell);
        fields_.finish(fields_.scale * (run[place / lanes<T>].*part)[place % lanes<T>], bias,
                       line[q * stride]);
      }
      return;
    }
    for (const Points& points : run) {
      const int left = count - cell;
      if (left <= 0) return;
      Vector<T> result = fields_.alpha * (fields_.scale * points.*part) + fields_.alpha * bias;
      if (fields_.beta != 0) result += fields_.beta * load_first(line + cell, left);
      store_first(line + cell, left, result);
      if (lowest_ > 0) prefetch_ahead(line + cell, rows_ahead * fields_.output.stride[1 + lowest_]);
      cell += lanes<T>;
    }
  }

  /// Runs are too short for the hardware to prefetch.
  static constexpr int rows_ahead = 8;

  const FourierPass<T>& pass_;
  const TiledFields<T>& fields_;
  Points* points_;
  unsigned block_;
  int lowest_ = fields_.tiles[2].bits > 0 ? 2 : fields_.tiles[1].bits > 0 ? 1 : 0;
};

}  // namespace karyon::detail::conv2d_kernels
