#pragma once

#include "backend/teams.hpp"
#include "math/transform.hpp"
#include "polynomial/items.hpp"
#include "polynomial/scheme.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// The coefficients of a row that make up one GPU thread's 8 points.
template <class Word, int Fold>
struct ThreadRow {
  Word* first;
  Index step;

  /// The points are rank, rank + threads, ...
  KOKKOS_FUNCTION ThreadRow(const Polynomials<Word>& view, Index item, int term, int rank,
                            int threads)
      : first(&view(item, term, static_cast<unsigned>(rank))), step(view.stride[2] * threads) {}

  /// Calls `visit(k, part, coefficient)` for each part of each point k.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    const Index distance = recomputed(step);
    Word* coefficient = first;
    KARYON_UNROLL
    for (int i = 0; i < Fold * radix; ++i, coefficient += distance)
      visit(i % radix, i / radix, *coefficient);
  }

  template <class Scheme>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double norm(const Scheme& scheme) const {
    double sum = 0;
    for_each([&](int, int, Word word) { sum += scheme.value(word) * scheme.value(word); });
    return sum;
  }

  template <class Scheme>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Scheme& scheme, Piece piece,
                                        typename Scheme::Point* x) const {
    typename Scheme::Word words[radix][Fold];
    for_each([&](int k, int part, Word word) { words[k][part] = word; });
    const auto reader = scheme.reader(piece);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = reader(words[k]);
  }
};

/// A thread's part of a product, while the pairs of pieces come in.
template <class Scheme>
class ThreadSums {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void add(const typename Scheme::Adder& adder,
                                       typename Scheme::Point* x) {
    adder.settle(x);
    KARYON_UNROLL
    for (int k = 0; k < Scheme::fold * radix; ++k)
      adder(sums_[k % radix][k / radix], x[k % radix], k / radix);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(
      const Scheme& scheme, Schedule schedule,
      const ThreadRow<typename Scheme::Word, Scheme::fold>& row) const {
    const auto finisher = scheme.finisher(schedule);
    row.for_each(
        [&](int k, int part, typename Scheme::Word& word) { word = finisher(sums_[k][part]); });
  }

 private:
  typename Scheme::Sum sums_[radix][Scheme::fold] = {};
};

}  // namespace karyon::detail::polynomial_kernels
