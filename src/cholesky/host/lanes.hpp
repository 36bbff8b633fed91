// Matrices in vector lanes. A group is as many consecutive matrices as a vector has lanes.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "backend/vector.hpp"
#include "cholesky/problem.hpp"

namespace karyon::detail {

template <class V>
concept HostVector = requires(V vector) {
  vector[0];
};

template <HostVector V>
struct Diagonal<V> {
  using Number = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

  V value;
  V reciprocal;

  KARYON_INLINE static Diagonal root_of(V pivot) {
    const V root = square_root(pivot);
    return {root, Number{1} / root};
  }

  KARYON_INLINE static auto is_usable(V root) {
    return root > Number{0} && root <= std::numeric_limits<Number>::max();
  }
};

namespace cholesky_kernels {

/// Gathers `count` values that lie `stride` apart. Lanes past the last repeat it.
template <int Width, class T>
KARYON_INLINE Lanes<T, Width> load_lanes(const T* from, Index stride, int count) {
  const auto of = [&](int lane) { return from + std::min(lane, count - 1) * stride; };
  if constexpr (is_complex<T>) {
    return {make_vector<RealOf<T>, Width>([&](int lane) { return of(lane)->re; }),
            make_vector<RealOf<T>, Width>([&](int lane) { return of(lane)->im; })};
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
