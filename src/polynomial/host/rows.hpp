// Between rows of words and vectors with one row in each lane.
#pragma once

#include <algorithm>
#include <bit>

#include "math/host/vector_lanes.hpp"
#include "polynomial/items.hpp"

namespace karyon::detail::polynomial_kernels {

/// One term of consecutive items, an item for each lane. Lanes past the last item repeat it.
template <class Element, int Count>
class LaneRows {
  using Word = std::remove_const_t<Element>;
  using Words = Vector<Word, Count>;
  using Lanes = math::VectorLanes<Count>;

 public:
  LaneRows(const Polynomials<Element>& view, Index first_item, int items, Index term)
      : length_(static_cast<int>(view.extent[2])),
        step_(view.stride[2]),
        side_by_side_(view.stride[0] == 1 && items == Count) {
    Element* const first = &view(first_item, term, 0);
    for (int lane = 0; lane < Count; ++lane)
      rows_[lane] = first + smaller(lane, items - 1) * view.stride[0];
  }

  /// `to` has the lanes of each coefficient together.
  [[gnu::noinline]] void gather(Word* to) const {
    if constexpr (in_squares) {
      if (step_ == 1 && length_ >= lanes<Word>) return gather_squares(to);
    }
    if (side_by_side_) {
      for (Index k = 0, length = length_, step = step_; k < length; ++k)
        Lanes::store(to + k * Count, Lanes::load(rows_[0] + k * step));
      return;
    }
    for (Index k = 0, length = length_, step = step_; k < length; ++k)
      Lanes::store(to + k * Count,
                   Lanes::template make<Word>([&](int lane) { return rows_[lane][k * step]; }));
  }

  [[gnu::noinline]] void scatter(const Word* from) const {
    if constexpr (in_squares) {
      if (step_ == 1 && length_ >= lanes<Word>) return scatter_squares(from);
    }
    if (side_by_side_) {
      for (Index k = 0, length = length_, step = step_; k < length; ++k)
        Lanes::store(rows_[0] + k * step, Lanes::load(from + k * Count));
      return;
    }
    for (Index k = 0, length = length_, step = step_; k < length; ++k) {
      for (int lane = 0; lane < Count; ++lane) rows_[lane][k * step] = from[k * Count + lane];
    }
  }

 private:
  // Contiguous rows are transposed in squares of cells, which are words or pairs of them.
  static constexpr int cell_words = lanes<Word> / Count;
  static constexpr bool in_squares =
      Count > 1 && cell_words > 0 && std::endian::native == std::endian::little;
  using Cell = std::conditional_t<cell_words == 2, std::uint64_t, Word>;

  KARYON_INLINE void gather_squares(Word* to) const {
    for (int first = 0, length = length_; first < length; first += lanes<Word>) {
      Vector<Cell> square[Count];
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i) square[i] = same_bits<Vector<Cell>>(load(rows_[i] + first));
      transpose<Cell>(square);
      KARYON_UNROLL
      for (int i = 0; i < lanes<Word>; ++i)
        Lanes::store(to + (first + i) * Count,
                     convert<Words>(square[i / cell_words] >> i % cell_words * 32));
    }
  }

  KARYON_INLINE void scatter_squares(const Word* from) const {
    for (int first = 0, length = length_; first < length; first += lanes<Word>) {
      Vector<Cell> square[Count] = {};
      KARYON_UNROLL
      for (int i = 0; i < lanes<Word>; ++i) {
        const Words part = Lanes::load(from + (first + i) * Count);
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
  bool side_by_side_;
};

}  // namespace karyon::detail::polynomial_kernels
