#include "cholesky/host/panel_kernel.hpp"

#include <algorithm>

#include "core/instantiate.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// `Count` vectors of `block` columns, in registers.
template <class T, int Count>
class Tile {
  using Values = Lanes<T>;
  static constexpr int block = Panels<T>::block;
  static constexpr int pitch = Panels<T>::vectors;

 public:
  KARYON_INLINE explicit Tile(Values* home) : home_(home) {}

  /// Products are summed from zero, and only then meet the tile's own entries, which may be far
  /// larger.
  KARYON_INLINE void add_own() {
    for_each([&](int j, int v) { sums_[j][v] = sums_[j][v] + home_[j * pitch + v]; });
  }

  /// `left` is at column 0.
  KARYON_INLINE void subtract(const Values* left, const PivotRows<T>& right, Span depth) {
    KARYON_UNROLL_BY(2)
    for (Index k = depth.begin; k < depth.end; ++k) {
      Values column[Count];
      KARYON_UNROLL
      for (int v = 0; v < Count; ++v) column[v] = left[k * pitch + v];
      for_each([&](int j, int v) { subtract(sums_[j][v], column[v], right(j, k)); });
    }
  }

  KARYON_INLINE void store() {
    add_own();
    for_each([&](int j, int v) { home_[j * pitch + v] = sums_[j][v]; });
  }

  /// Stores each column once it is final. `reciprocal(j)` may read the diagonal entry from memory,
  /// if it `Factors`.
  template <bool Factors, class Reciprocal>
  KARYON_INLINE void substitute(const PivotRows<T>& l, int first, const Reciprocal& reciprocal) {
    add_own();
    KARYON_UNROLL
    for (int k = 0; k < block; ++k) {
      KARYON_UNROLL
      for (int v = 0; v < Count; ++v) {
        if (Factors) home_[k * pitch + v] = sums_[k][v];
      }
      const auto scale = broadcast(reciprocal(k));
      Values found[Count];
      KARYON_UNROLL
      for (int v = 0; v < Count; ++v) home_[k * pitch + v] = found[v] = sums_[k][v] * scale;
      KARYON_UNROLL
      for (int j = k + 1; j < block; ++j) {
        KARYON_UNROLL
        for (int v = 0; v < Count; ++v) subtract(sums_[j][v], found[v], l(j, first + k));
      }
    }
  }

 private:
  template <class Visit>
  KARYON_INLINE static void for_each(const Visit& visit) {
    KARYON_UNROLL
    for (int j = 0; j < block; ++j) {
      KARYON_UNROLL
      for (int v = 0; v < Count; ++v) visit(j, v);
    }
  }

  /// sum -= x conj(l).
  KARYON_INLINE static void subtract(Values& sum, const Values& x, T l) {
    if constexpr (is_complex<T>) {
      sum = {sum.re - x.re * l.re - x.im * l.im, sum.im + x.re * l.im - x.im * l.re};
    } else {
      sum -= x * l;
    }
  }

  Values* home_;
  Values sums_[block][Count] = {};
};

/// Calls `visit(tile, row)` for the part of a panel that counts in the block from column j, and its
/// first row.
template <class T, class Visit>
KARYON_INLINE void with_tile(const Panels<T>& c, int panel, int j, const Visit& visit) {
  using Kept = Panels<T>;
  const int top = panel * Kept::height;
  const int first = c.shape() == Kept::lower ? larger(j - top, 0) / Kept::width : 0;
  const int end = c.shape() == Kept::upper
                      ? smaller(c.vectors_in(panel), ceil_div(j + Kept::block - top, Kept::width))
                      : c.vectors_in(panel);
  const int row = top + first * Kept::width;
  with_constant<1, Kept::vectors>(
      end - first, [&](auto count) __attribute__((flatten)) {
        Tile<T, count> tile(c.at(row, j));
        visit(tile, row);
      });
}

template <class T>
Span within(const Panels<T>& matrix, int panel, Span columns) {
  return {larger(columns.begin, matrix.first_column(panel)),
          smaller(columns.end, matrix.end_column(panel))};
}

}  // namespace

template <class T>
void subtract_product(const Panels<T>& c, int panel, Span columns, const Panels<T>& left,
                      const Panels<T>& right, Span depth) {
  columns = within(c, panel, columns);
  depth = within(left, panel, depth);
  for (int j = columns.begin; j < columns.end && depth.begin < depth.end; j += Panels<T>::block) {
    // A triangle has only zeros beyond the block's own rows.
    const Span own{
        right.shape() == Panels<T>::upper ? larger(depth.begin, j) : depth.begin,
        right.shape() == Panels<T>::lower ? smaller(depth.end, j + Panels<T>::block) : depth.end};
    with_tile(c, panel, j, [&](auto& tile, int row) {
      // The terms on the diagonal of an upper triangle are the largest, so they are taken last.
      const bool upper = left.shape() == Panels<T>::upper;
      const int begin = upper ? larger(own.begin, row) : own.begin;
      const int split =
          upper ? std::clamp(row + Panels<T>::height, begin, larger(own.end, begin)) : begin;
      KARYON_NO_UNROLL
      for (int part = 0; part < 2; ++part)
        tile.subtract(left.at(row, 0), PivotRows(right, j),
                      part == 0 ? Span{split, own.end} : Span{begin, split});
      tile.store();
    });
  }
}

template <class T>
void substitute(const Panels<T>& x, int panel, Span columns, const Panels<T>& l,
                const RealOf<T>* reciprocals) {
  columns = within(x, panel, columns);
  for (int j = columns.begin; j < columns.end; j += Panels<T>::block) {
    with_tile(x, panel, j, [&](auto& tile, int row) {
      const PivotRows pivots(l, j);
      tile.subtract(x.at(row, 0), pivots, {columns.begin, j});
      tile.template substitute<false>(pivots, j, [&](int k) { return reciprocals[j + k]; });
    });
  }
}

template <class T>
void factor_square(const Panels<T>& l, int panel, int first, RealOf<T>* reciprocals) {
  using Real = RealOf<T>;
  constexpr int block = Panels<T>::block;
  for (int j = panel * Panels<T>::height; j < l.end_column(panel); j += block) {
    Real roots[block];
    with_tile(l, panel, j, [&](auto& tile, int row) {
      const PivotRows pivots(l, j);
      tile.subtract(l.at(row, 0), pivots, {first, j});
      tile.template substitute<true>(pivots, j, [&](int k) {
        const auto root =
            Diagonal<Real>::root_above(real_part(pivots(k, j + k)), reciprocals[j + k]);
        roots[k] = root.value;
        return reciprocals[j + k] = root.reciprocal;
      });
    });
    for (int k = j; k < j + block; ++k)
      set_lane<T>(*l.at(k, k), k % Panels<T>::width, from_real<T>(roots[k - j]));
  }
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, subtract_product)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, substitute)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, factor_square)

}  // namespace karyon::detail::cholesky_kernels
