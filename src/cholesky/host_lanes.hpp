// Matrices in vector lanes. A group is as many consecutive matrices as a vector has lanes.
#pragma once

#include <algorithm>
#include <cstring>

#include "cholesky/problem.hpp"
#include "support/vector.hpp"

namespace karyon::detail {

template <class T>
struct VectorDiagonal {
  using Number = T;

  Vector<T> value;
  Vector<T> reciprocal;

  KARYON_INLINE static Diagonal<Vector<T>> root_of(Vector<T> pivot) {
    const Vector<T> root = square_root(pivot);
    return {{root, broadcast<T>(1) / root}};
  }
};

template <>
struct Diagonal<Vector<float>> : VectorDiagonal<float> {};
template <>
struct Diagonal<Vector<double>> : VectorDiagonal<double> {};

namespace cholesky_kernels {

/// Gathers `count` values that lie `stride` apart. Lanes past the last repeat it.
template <class T>
KARYON_INLINE Lanes<T> load_lanes(const T* from, Index stride, int count) {
  const auto of = [&](int lane) { return from + std::min(lane, count - 1) * stride; };
  if constexpr (is_complex<T>) {
    return {make_vector<RealOf<T>>([&](int lane) { return of(lane)->re; }),
            make_vector<RealOf<T>>([&](int lane) { return of(lane)->im; })};
  } else {
    if (stride == 1 && count == lanes<T>) return load(from);
    return make_vector<T>([&](int lane) { return *of(lane); });
  }
}

template <class T, class Values>
KARYON_INLINE void store_lanes(T* to, Index stride, int count, const Values& values) {
  if constexpr (is_complex<T>) {
    for (int lane = 0; lane < count; ++lane) to[lane * stride] = {values.re[lane], values.im[lane]};
  } else if (stride == 1 && count * sizeof(T) == sizeof values) {
    std::memcpy(to, &values, sizeof values);
  } else {
    for (int lane = 0; lane < count; ++lane) to[lane * stride] = values[lane];
  }
}

/// What a thread keeps for one group: a Factorization's storage, a spare place, and a column.
struct Slot {
  int n;
  /// Whether entries above the diagonal are found below it, or else all in the spare place.
  bool mirrored = false;

  [[nodiscard]] constexpr int spare() const { return Factorization<float>::storage_size(n); }
  [[nodiscard]] constexpr int column() const { return spare() + 1; }
  [[nodiscard]] constexpr int size() const { return column() + n; }

  [[nodiscard]] int place(int i, int j) const {
    return j <= i || mirrored ? Factorization<float>::place(std::max(i, j), std::min(i, j))
                              : spare();
  }
};

}  // namespace cholesky_kernels
}  // namespace karyon::detail
