// Between rows of words and vectors with one row in each lane.
#pragma once

#include <algorithm>
#include <bit>

#include "backend/vector.hpp"

namespace karyon::detail::polynomial_kernels {

/// The counterpart of OneLane.
template <int Count>
struct VectorLanes {
  static constexpr int count = Count;

  template <class T>
  using Of = Vector<T, Count>;

  template <class To, class From>
  KARYON_INLINE static Of<To> cast(const From& x) {
    if constexpr (std::is_same_v<To, double> && Count == lanes<double>) {
      return to_doubles(x);
    } else {
      return __builtin_convertvector(x, Of<To>);
    }
  }

  template <class T, class Other, class Function>
  KARYON_INLINE static T each(const T& x, const Other& other, const Function& function) {
    T result{};
    for (int lane = 0; lane < Count; ++lane) result[lane] = function(x[lane], other[lane]);
    return result;
  }
};

/// One term of consecutive items, an item for each lane. Lanes past the last item repeat it.
template <class Element, int Count>
class LaneRows {
  using Word = std::remove_const_t<Element>;
  using Words = Vector<Word, Count>;

 public:
  LaneRows(const Strided<Element, 3>& view, Index first_item, Index term)
      : length_(static_cast<int>(view.extent[2])), step_(view.stride[2]) {
    for (int lane = 0; lane < Count; ++lane)
      rows_[lane] = &view(std::min(first_item + lane, view.extent[0] - 1), term, 0);
  }

  /// Calls `take(run, k, words)` for each coefficient run + k, where k is constant once inlined.
  template <class Take>
  KARYON_INLINE void gather(const Take& take) const {
    if constexpr (in_squares) {
      if (step_ == 1) return gather_squares(take);
    }
    for (int k = 0; k < length_; ++k)
      take(k, 0, make_vector<Word, Count>([&](int lane) { return rows_[lane][k * step_]; }));
  }

  /// Writes `give(k)` to each coefficient.
  template <class Give>
  KARYON_INLINE void scatter(const Give& give) const {
    if constexpr (in_squares) {
      if (step_ == 1) return scatter_squares(give);
    }
    for (int k = 0; k < length_; ++k) {
      const Words words = give(k);
      for (int lane = 0; lane < Count; ++lane) rows_[lane][k * step_] = words[lane];
    }
  }

 private:
  // Contiguous rows are transposed in squares of cells, which are words or pairs of them.
  static constexpr int cell_words = lanes<Word> / Count;
  static constexpr bool in_squares = cell_words > 0 && std::endian::native == std::endian::little;
  using Cell = std::conditional_t<cell_words == 2, std::uint64_t, Word>;

  template <class Take>
  KARYON_INLINE void gather_squares(const Take& take) const {
    for (int first = 0, length = length_; first < length; first += lanes<Word>) {
      Vector<Cell> square[Count];
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i) square[i] = same_bits<Vector<Cell>>(load(rows_[i] + first));
      transpose<Cell>(square);
      KARYON_UNROLL
      for (int i = 0; i < lanes<Word>; ++i)
        take(first, i, convert<Words>(square[i / cell_words] >> i % cell_words * 32));
    }
  }

  template <class Give>
  KARYON_INLINE void scatter_squares(const Give& give) const {
    for (int first = 0, length = length_; first < length; first += lanes<Word>) {
      Vector<Cell> square[Count] = {};
      KARYON_UNROLL
      for (int i = 0; i < lanes<Word>; ++i) {
        const Words part = give(first + i);
        square[i / cell_words] |= make_vector<Cell>([&](int lane) { return part[lane]; })
                                  << i % cell_words * 32;
      }
      transpose<Cell>(square);
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i) store(rows_[i] + first, same_bits<Vector<Word>>(square[i]));
    }
  }

  Element* rows_[Count];
  int length_;
  Index step_;
};

}  // namespace karyon::detail::polynomial_kernels
