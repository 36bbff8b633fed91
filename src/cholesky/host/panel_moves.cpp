#include "cholesky/host/panel_moves.hpp"

#include <cstring>

#include "core/instantiate.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// Its columns are vectors.
template <class T>
struct Square {
  static constexpr int width = Panels<T>::width;

  Lanes<T> column[width];

  KARYON_INLINE void load_from(const Lanes<T>* panel) {
    KARYON_UNROLL
    for (int j = 0; j < width; ++j) column[j] = panel[j * Panels<T>::vectors];
  }
  KARYON_INLINE void store_to(Lanes<T>* panel) const {
    KARYON_UNROLL
    for (int j = 0; j < width; ++j) panel[j * Panels<T>::vectors] = column[j];
  }

  KARYON_INLINE void transpose() {
    if constexpr (is_complex<T>) {
      for (auto part : {&Lanes<T>::re, &Lanes<T>::im}) {
        Vector<RealOf<T>> plane[width];
        for (int j = 0; j < width; ++j) plane[j] = column[j].*part;
        detail::transpose<RealOf<T>>(plane);
        for (int j = 0; j < width; ++j) column[j].*part = plane[j];
      }
    } else {
      detail::transpose<T>(column);
    }
  }

  KARYON_INLINE void apply(Change<T> change) {
    KARYON_UNROLL
    for (Lanes<T>& values : column)
      values = add_to_each_part(
          (change.conjugates ? conjugate(values) : values) * broadcast(change.scale),
          broadcast(change.taint));
  }
};

/// Which entries of a square there are: `rows` by `columns`, and of a `triangle` none above the
/// diagonal.
struct Extent {
  int rows;
  int columns;
  bool triangle;

  [[nodiscard]] int in_row(int i) const {
    return i >= rows ? 0 : triangle ? smaller(columns, i + 1) : columns;
  }
};

/// Lanes past `count` are 0.
template <class T>
KARYON_INLINE Lanes<T> read_line(const T* from, Index stride, int count) {
  using Real = RealOf<T>;
  constexpr int width = lanes<Real>;
  if (stride == 1 && count >= width) {
    if constexpr (is_complex<T>) {
      return load_pairs<Lanes<T>>(&from->re);
    } else {
      return load(from);
    }
  }
  Lanes<T> values{};
  if constexpr (!is_complex<T>) {
    if (stride == 1) return count > 0 ? load_first(from, count) : values;
  }
  for (int k = 0; k < smaller(count, width); ++k) set_lane<T>(values, k, from[k * stride]);
  return values;
}

template <class T>
KARYON_INLINE void write_line(T* to, Index stride, int count, const Lanes<T>& values) {
  using Real = RealOf<T>;
  constexpr int width = lanes<Real>;
  if constexpr (is_complex<T>) {
    if (stride == 1 && count >= width) {
      return store_pairs(&to->re, values.re, values.im);
    }
  } else if (stride == 1) {
    return store_first(to, count, values);
  }
  for (int k = 0; k < smaller(count, width); ++k) to[k * stride] = lane_of<T>(values, k);
}

template <class T>
KARYON_INLINE Square<T> read_square(const MatrixAt<const T>& from, Extent extent) {
  Square<T> square;
  if (from.lies_in_rows() || extent.triangle) {
    KARYON_UNROLL
    for (int i = 0; i < square.width; ++i)
      square.column[i] =
          read_line(&from(i < extent.rows ? i : 0, 0), from.column_stride, extent.in_row(i));
    square.transpose();
  } else {
    KARYON_UNROLL
    for (int j = 0; j < square.width; ++j)
      square.column[j] = read_line(&from(0, j < extent.columns ? j : 0), from.row_stride,
                                   j < extent.columns ? extent.rows : 0);
  }
  return square;
}

template <class T>
KARYON_INLINE void write_square(Square<T> square, Extent extent, const MatrixAt<T>& to) {
  if (to.lies_in_rows() || extent.triangle) {
    square.transpose();
    KARYON_UNROLL
    for (int i = 0; i < square.width; ++i) {
      if (i < extent.rows)
        write_line(&to(i, 0), to.column_stride, extent.in_row(i), square.column[i]);
    }
  } else {
    KARYON_UNROLL
    for (int j = 0; j < square.width; ++j) {
      if (j < extent.columns) write_line(&to(0, j), to.row_stride, extent.rows, square.column[j]);
    }
  }
}

/// Calls `visit(i, j)` with the first entry of each square of a panel.
template <class T, class Visit>
KARYON_INLINE void for_each_square(const Panels<T>& matrix, int panel, const Visit& visit) {
  constexpr int width = Panels<T>::width;
  const int top = panel * Panels<T>::height;
  for (int i = top; i < top + matrix.vectors_in(panel) * width; i += width) {
    for (int j = matrix.first_column(panel); j < matrix.end_column(panel); j += width) visit(i, j);
  }
}

}  // namespace

template <class T>
void read_lower(const MatrixAt<const T>& from, int n, const Panels<T>& to, int panel) {
  for_each_square(to, panel, [&](int i, int j) {
    (j <= i && i < n ? read_square(from.from(i, j), {n - i, n - j, i == j}) : Square<T>{})
        .store_to(to.at(i, j));
    for (int k = i; i == j && k < i + Panels<T>::width; ++k) {
      if (is_complex<T> || k >= n)
        set_lane<T>(*to.at(k, k), k - i, from_real<T>(k < n ? real_part(to.entry(k, k)) : 1));
    }
  });
}

template <class T>
void write_lower(const Panels<T>& from, int panel, int n, Change<T> change, Above above,
                 const MatrixAt<T>& to) {
  using Real = RealOf<T>;
  for_each_square(from, panel, [&](int i, int j) {
    if (j > i || i >= n) return;
    Square<T> square;
    square.load_from(from.at(i, j));
    square.apply(change);
    Square<T> other;
    for (int k = 0; k < square.width; ++k)
      other.column[k] = above == Above::mirror
                            ? add_to_each_part(conjugate(square.column[k]), Vector<Real>{})
                            : in_each_part<Lanes<T>>(broadcast(change.taint));
    if (i > j && above != Above::nothing)
      write_square(other, {n - i, n - j, false}, to.transposed().from(i, j));
    if (i == j) {
      other.transpose();
      const Vector<Real> row = make_vector<Real>([](int lane) { return lane; });
      for (int k = 0; k < square.width; ++k) {
        Lanes<T>& own = square.column[k];
        const auto column = static_cast<Real>(k);
        if constexpr (is_complex<T>) {
          own = {row < column ? other.column[k].re : own.re, row < column ? other.column[k].im
                                                             : row > column
                                                                 ? own.im
                                                                 : broadcast(change.taint)};
        } else {
          own = row < column ? other.column[k] : own;
        }
      }
    }
    write_square(square, {n - i, n - j, i == j && above == Above::nothing}, to.from(i, j));
  });
}

template <class T>
void read_rows(const MatrixAt<const T>& from, int n, bool conjugates, const Panels<T>& to) {
  for_each_square(to, 0, [&](int i, int j) {
    Square<T> square =
        j < n ? read_square(from.from(i, j), {to.rows() - i, n - j, false}) : Square<T>{};
    if (is_complex<T>) square.apply({conjugates});
    square.store_to(to.at(i, j));
  });
}

template <class T>
void write_rows(const Panels<T>& from, int n, Change<T> change, const MatrixAt<T>& to) {
  for_each_square(from, 0, [&](int i, int j) {
    if (j >= n) return;
    Square<T> square;
    square.load_from(from.at(i, j));
    square.apply(change);
    write_square(square, {from.rows() - i, n - j, false}, to.from(i, j));
  });
}

template <class T>
void flip(const Panels<T>& from, const Panels<T>& to, int panel) {
  constexpr int width = Panels<T>::width;
  const int last = to.columns() - width;
  for_each_square(to, panel, [&](int i, int j) {
    Square<T> square{};
    if (to.shape() == Panels<T>::lower ? j <= i : j >= i) {
      const Lanes<T>* const source = from.at(last - j, last - i);
      KARYON_UNROLL
      for (int k = 0; k < width; ++k)
        square.column[k] = source[(width - 1 - k) * Panels<T>::vectors];
      square.transpose();
    }
    Lanes<T>* const target = to.at(i, j);
    KARYON_UNROLL
    for (int k = 0; k < width; ++k) target[k * Panels<T>::vectors] = square.column[width - 1 - k];
  });
}

template <class T>
void clear(const Panels<T>& matrix, int panel) {
  const int first = matrix.first_column(panel);
  std::memset(static_cast<void*>(matrix.at(panel * Panels<T>::height, first)), 0,
              sizeof(Lanes<T>) * Panels<T>::vectors * (matrix.end_column(panel) - first));
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, read_lower)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, write_lower)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, read_rows)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, write_rows)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, flip)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, clear)

}  // namespace karyon::detail::cholesky_kernels
