// Between vectors and signals in memory, where each lane has a piece of a signal.
#pragma once

#include <algorithm>

#include "backend/vector.hpp"

namespace karyon::detail::volterra_kernels {

template <class Element>
struct LanePieces {
  using T = std::remove_const_t<Element>;
  using Real = RealOf<T>;
  using Part = std::conditional_t<std::is_const_v<Element>, const Real, Real>;
  static constexpr int width = lanes<Real>;
  static constexpr int parts = is_complex<T> ? 2 : 1;

  Element* first;
  Index lane_stride;
  Index time_stride;
  int pieces;       ///< further lanes read the last again, and write nothing
  Index ahead = 0;  ///< to the pieces that come next

  /// `to` has room for a square of numbers more.
  void read(int count, Lanes<T>* to) const {
    if (is_side_by_side()) {
      for (Index k = 0; k < count; ++k) {
        prefetch_ahead(first + k * time_stride, 2 * ahead);
        to[k] = load_neighbours(first + k * time_stride);
      }
    } else if (is_in_squares(count)) {
      for (int k = 0; k < parts * count; k += width) {
        Vector<Real> square[width];
        for (int lane = 0; lane < width; ++lane) {
          const Real* const own = parts_of(smaller(lane, pieces - 1)) + k;
          prefetch_ahead(own, parts * ahead);
          square[lane] = load_first(own, parts * count - k);
        }
        transpose<Real>(square);
        std::copy_n(square, width, reinterpret_cast<Vector<Real>*>(to) + k);
      }
    } else {
      for (Index lane = 0; lane < width; ++lane)
        read_lane(smaller<Index>(lane, pieces - 1), count, lane, to);
    }
  }

  void read_lane(Index piece, int count, Index lane, Lanes<T>* to) const {
    const Element* x = first + piece * lane_stride;
    Real* cell = reinterpret_cast<Real*>(to) + lane;
    const Index stride = time_stride;
    for (int k = 0; k < count; ++k, x += stride, cell += parts * width) {
      prefetch_ahead(x, ahead);
      cell[0] = real_part(*x);
      if constexpr (is_complex<T>) cell[width] = x->im;
    }
  }

  /// `from` has as much room.
  void write(int count, const Lanes<T>* from) const {
    if (is_side_by_side()) {
      for (Index k = 0; k < count; ++k) {
        prefetch_ahead(first + k * time_stride, 2 * ahead);
        store_neighbours(first + k * time_stride, from[k]);
      }
    } else if (is_in_squares(count)) {
      for (int k = 0; k < parts * count; k += width) {
        Vector<Real> square[width];
        std::copy_n(reinterpret_cast<const Vector<Real>*>(from) + k, width, square);
        transpose<Real>(square);
        for (int lane = 0; lane < width; ++lane) {
          if (lane >= pieces) break;
          prefetch_ahead(parts_of(lane) + k, parts * ahead);
          store_first(parts_of(lane) + k, parts * count - k, square[lane]);
        }
      }
    } else {
      for (int lane = 0; lane < pieces; ++lane) write_lane(lane, count, from);
    }
  }

  void write_lane(Index lane, int count, const Lanes<T>* from) const {
    Element* y = first + lane * lane_stride;
    const Real* cell = reinterpret_cast<const Real*>(from) + lane;
    const Index stride = time_stride;
    for (int k = 0; k < count; ++k, y += stride, cell += parts * width) {
      prefetch_ahead(y, ahead);
      if constexpr (is_complex<T>) {
        *y = {cell[0], cell[width]};
      } else {
        *y = cell[0];
      }
    }
  }

 private:
  [[nodiscard]] bool is_side_by_side() const { return lane_stride == 1 && pieces == width; }
  [[nodiscard]] bool is_in_squares(int count) const {
    return time_stride == 1 && parts * count > 2;
  }
  [[nodiscard]] Part* parts_of(Index lane) const {
    return reinterpret_cast<Part*>(first + lane * lane_stride);
  }

  KARYON_INLINE static Lanes<T> load_neighbours(const T* from) {
    const auto* const numbers = reinterpret_cast<const Real*>(from);
    if constexpr (is_complex<T>) {
      return load_pairs<Lanes<T>>(numbers);
    } else {
      return load(numbers);
    }
  }

  KARYON_INLINE static void store_neighbours(T* to, const Lanes<T>& values) {
    auto* const numbers = reinterpret_cast<Real*>(to);
    if constexpr (is_complex<T>) {
      store_pairs(numbers, values.re, values.im);
    } else {
      store(numbers, values);
    }
  }
};

}  // namespace karyon::detail::volterra_kernels
