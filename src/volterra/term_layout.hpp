// How the library holds one term: as nested sums, cut into blocks. With x_i = x[t - i], order 3 is
//
//   y = sum_j x_j sum_l x_l sum_i h(i, j, l) x_i
//
// over a middle lag j, an outer lag l and an inner lag i. Order 2 has no j, and order 1 no l.
#pragma once

#include "backend/scalar.hpp"

namespace karyon::detail::volterra_kernels {

/// [begin, end). A level that a term does not have takes the default.
struct Lags {
  int begin = 0;
  int end = 1;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return end - begin; }
  [[nodiscard]] KOKKOS_FUNCTION bool holds(int lag) const { return lag >= begin && lag < end; }
  [[nodiscard]] KOKKOS_FUNCTION bool holds(Lags part) const {
    return part.begin >= begin && part.end <= end;
  }
  /// The part that starts at `first`, and has `count` lags at most.
  [[nodiscard]] KOKKOS_FUNCTION Lags part(int first, int count) const {
    return {first, first + smaller(count, end - first)};
  }
  KOKKOS_FUNCTION bool operator==(Lags other) const {
    return begin == other.begin && end == other.end;
  }
};

/// The unit of work of every kernel: a box of lags, and where its coefficients lie in the term's.
struct alignas(16) Block {
  Lags inner;
  Lags middle;
  Lags outer;
  Index offset;
};

struct LagTriple {
  int i;
  int j;
  int l;
};

/// The lags that are kept in order. h is then the sum of the kernel over their distinct orderings.
enum class Fold { none, i_l, i_j, i_j_l };

/// How coefficients are cut and stored for one algorithm.
struct Packing {
  enum class Kind { rows, tiles, cube };

  /// A block has one j, and a row of at most `width` lags i for each l. Rows are padded in front to
  /// whole packets, but no kernel multiplies by the padding.
  static constexpr Packing rows(int width, int packet) { return {Kind::rows, width, packet}; }
  /// A block is a matrix of lags i by columns (j, l), in tiles as a matrix instruction takes them.
  /// A tile's columns go in pairs to four threads, each of which has its own j, or else its own l.
  static constexpr Packing tiles() { return {Kind::tiles, 0, 0}; }
  /// A folded cube is one block, by l, then j, then i, so that each smaller cube is its beginning.
  /// Where l is conjugated, order 2 has a row for each l, and order 3 is held by pairs.
  static constexpr Packing cube(int packet) { return {Kind::cube, 0, packet}; }

  /// The most rows in a block.
  static constexpr int staged_rows = 16;

  static constexpr int tile_depth = 4;
  static constexpr int tile_columns = 8;
  static constexpr int tile_size = tile_depth * tile_columns;
  static constexpr int tile_owners = 4;
  static constexpr int max_tiles_across = 4;

  Kind kind;
  int width;
  int packet;
};

/// In how many ways `count` lags, each less than `side`, can be in order.
KOKKOS_INLINE_FUNCTION constexpr int ordered_lags(int count, int side) {
  return count == 1   ? side
         : count == 2 ? side * (side + 1) / 2
                      : side * (side + 1) * (side + 2) / 6;
}

/// A conjugated cube of order 3 is the sum over i <= l and j <= l of x_j (a Re q + b Im q), where q
/// is x_i conj(x_l). That takes both q and its conjugate with the multiply-adds of one product. For
/// each l there are a and b of i = j = l, and then those of each i < l with each j.
KOKKOS_INLINE_FUNCTION constexpr int paired_places(int side) {
  return 2 * (side + (side - 1) * side * (side + 1) / 3);
}

struct TermLayout {
  int order = 0;
  Lags inner;
  Lags middle;
  Lags outer;
  int axes[3] = {0, 1, 2};  ///< of the kernel, for i, j and l
  Fold fold = Fold::none;
  bool conjugates = false;  ///< x_l
  Packing packing = {};

  // Its place in the series.
  int first_block = 0;
  int blocks = 0;
  Index start = 0;
  Index size = 0;
  Index channel_stride = 0;

  /// Calls `visit` with each block in turn, and returns how many coefficients they store.
  template <class Visit>
  Index for_each_block(const Visit& visit) const {
    if (is(Packing::Kind::cube)) {
      visit(whole());
      return size_of(whole());
    }
    Index offset = 0;
    const int thickness = is(Packing::Kind::tiles) ? Packing::tile_owners : 1;
    for (int j = middle.begin; j < middle.end; j += thickness) {
      Block slab = slab_at(middle.part(j, thickness));
      if (is_turned(slab.middle)) slab = {slab.outer, slab.middle, slab.inner, 0};
      const int width = is(Packing::Kind::tiles) ? slab.inner.size() : packing.width;
      for (int i = slab.inner.begin; i < slab.inner.end; i += width) {
        int l = larger(slab.outer.begin, fold == Fold::i_l ? i : 0);
        while (l < slab.outer.end) {
          Block block{slab.inner.part(i, width), slab.middle, slab.outer.part(l, height()), offset};
          if (fold == Fold::i_l) block.inner.end = smaller(block.inner.end, block.outer.end);
          visit(block);
          offset += size_of(block);
          l = block.outer.end;
        }
      }
    }
    return offset;
  }

  /// Whether the blocks at these middle lags have i and l exchanged. A full fold allows that, and
  /// it is quicker where it leaves fewer inner sums.
  [[nodiscard]] KOKKOS_FUNCTION bool is_turned(Lags j) const {
    if (fold != Fold::i_j_l || is(Packing::Kind::cube)) return false;
    const auto rows = [&](Lags along, Lags across) {
      return Index{across.size()} *
             (is(Packing::Kind::rows) ? ceil_div(along.size(), packing.width) : 1);
    };
    const Block slab = slab_at(j);
    return rows(slab.outer, slab.inner) < rows(slab.inner, slab.outer);
  }

  [[nodiscard]] KOKKOS_FUNCTION Block whole() const { return {inner, middle, outer, 0}; }

  [[nodiscard]] KOKKOS_FUNCTION int row_pitch(const Block& block) const {
    return padded(block.inner.size());
  }

  [[nodiscard]] KOKKOS_FUNCTION int tiles_across(const Block& block) const {
    const int pairs = (block.outer.size() + 1) >> 1;
    return order == 3 ? pairs : ceil_div(pairs, Packing::tile_owners);
  }

  /// The first of the consecutive lags l in the columns of one of a tile's owners.
  [[nodiscard]] KOKKOS_FUNCTION int first_l(const Block& block, int owner) const {
    return block.outer.begin + (order == 3 ? 0 : 2 * tiles_across(block) * owner);
  }

  [[nodiscard]] KOKKOS_FUNCTION int size_of(const Block& block) const {
    if (is_by_pairs()) return paired_places(inner.size());
    if (is(Packing::Kind::cube))
      return conjugates ? inner.size() * padded(inner.size())
                        : padded(ordered_lags(order, inner.size()));
    if (is(Packing::Kind::rows)) return block.outer.size() * row_pitch(block);
    return ceil_div(block.inner.size(), Packing::tile_depth) * tiles_across(block) *
           Packing::tile_size;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_by_pairs() const {
    return is(Packing::Kind::cube) && conjugates && order == 3;
  }

  /// The lags of a block's coefficient number `place`. Those of padding lie outside the block.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION LagTriple lags_at(const Block& block, int place) const {
    if (is_by_pairs()) {
      int l = 0;
      while (place >= paired_places(l + 1)) ++l;
      int i = (place - paired_places(l)) / 2 - 1;
      if (i < 0) return {inner.begin + l, inner.begin + l, inner.begin + l};
      const int j = pop_digit(i, l + 1);
      return {inner.begin + i, inner.begin + j, inner.begin + l};
    }
    if (is(Packing::Kind::cube)) {
      int l = 0;
      if (conjugates) {
        l = place;
        place = pop_digit(l, padded(inner.size()));
        l += inner.begin;
      } else if (order >= 2) {
        l = inner.begin + pop_largest_lag(place, order);
      }
      const int j = order == 3 ? inner.begin + pop_largest_lag(place, 2) : 0;
      return {inner.begin + place, j, l};
    }
    if (is(Packing::Kind::rows)) {
      const int i = pop_digit(place, row_pitch(block)) - row_pitch(block);
      return {block.inner.end + i, block.middle.begin, block.outer.begin + place};
    }
    const int i = pop_digit(place, Packing::tile_depth);
    const int column = pop_digit(place, 2);
    const int owner = pop_digit(place, Packing::tile_owners);
    const int tile = pop_digit(place, tiles_across(block));
    return {block.inner.begin + Packing::tile_depth * place + i,
            block.middle.begin + (order == 3 ? owner : 0),
            first_l(block, owner) + 2 * tile + column};
  }

 private:
  /// The box of lags that the fold keeps at some middle lags.
  [[nodiscard]] KOKKOS_FUNCTION Block slab_at(Lags j) const {
    Block slab{inner, j, outer, 0};
    if (fold == Fold::i_j || fold == Fold::i_j_l) slab.inner.end = smaller(inner.end, j.end);
    if (fold == Fold::i_j_l) slab.outer.begin = larger(outer.begin, j.begin);
    return slab;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is(Packing::Kind kind) const { return packing.kind == kind; }

  [[nodiscard]] KOKKOS_FUNCTION int padded(int count) const {
    return (count + packing.packet - 1) & -packing.packet;
  }

  /// The most lags l in a block.
  [[nodiscard]] int height() const {
    if (is(Packing::Kind::tiles))
      return order == 3 ? 2 * Packing::max_tiles_across : 2 * Packing::tile_columns;
    return Packing::staged_rows;
  }

  /// The largest of `count` ordered lags at `place` in a cube, which becomes that of the others.
  KOKKOS_FUNCTION static int pop_largest_lag(int& place, int count) {
    int lag = 0;
    for (int ways = 1; place >= ways; ways += count == 3 ? lag + 1 : 1) {
      place -= ways;
      ++lag;
    }
    return lag;
  }
};

}  // namespace karyon::detail::volterra_kernels
