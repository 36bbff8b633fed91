// The steps of a GPU product that is too long for scratch, by NTTs.
#pragma once

#include "math/device/blocks.hpp"
#include "polynomial/device/rows.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Buffers of residues are (item, term, prime, point).
template <class Scheme>
using Residues = Strided<typename Scheme::Point, 4>;

/// The square of each item's norm, as a sum over its slices.
struct SlicedNorms {
  const double* parts = nullptr;
  int slices = 1;
  int step = slices;  ///< 0 if all items share one

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double of(int item) const {
    const double* const own = parts + item * step;
    double sum = own[0];
    KARYON_NO_UNROLL
    for (int slice = 1; slice < slices; ++slice) sum += own[slice];
    return sum;
  }
};

/// What tells each item how many primes it needs.
template <class Scheme>
struct LongItems {
  Scheme scheme;
  PrimeTurns turns;
  SlicedNorms a_norms = {};  // none if every prime is needed
  SlicedNorms b_norms = {};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION decltype(auto) scheme_of(int item) const {
    return scheme.of_prime(turns.prime_of(item));
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Schedule schedule(int item) const {
    if (a_norms.parts == nullptr) return {scheme.max_pieces(), scheme.max_pieces()};
    return scheme.schedule({a_norms.of(item), b_norms.of(item)});
  }
};

template <class Scheme>
struct SplitOperand {
  Polynomials<const typename Scheme::Word> rows;
  Residues<Scheme> residues;
};

template <class Scheme, int Count>
struct SplitIntoBlocks {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;

  LongItems<Scheme> items;
  SplitOperand<Scheme> first;
  SplitOperand<Scheme> second;  ///< whose threads follow
  Index each;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Polynomials<const Word> rows = thread < each ? first.rows : second.rows;
    const Residues<Scheme> residues = thread < each ? first.residues : second.residues;
    if (thread >= each) thread -= each;
    const TopGroup<Point, Count> group(items.scheme.log_size, thread);
    int item = group.polynomial();
    const int term = pop_digit(item, static_cast<int>(rows.extent[1]));
    const auto& scheme = items.scheme_of(item);
    const int primes = items.schedule(item).pieces_of_a;
    for (int prime = 0; prime < primes; ++prime) {
      Point x[Count];
      KARYON_UNROLL
      for (int k = 0; k < Count; k += radix) {
        ThreadRow<const Word, 1>(rows, item, term, group.first() + k * group.step(), group.step())
            .read(scheme, {prime, primes}, x + k);
      }
      group.forward(scheme.ring(prime), x, &residues(item, term, prime, 0));
    }
  }
};

/// In place.
template <class Scheme>
struct TransformBlocks {
  using Point = typename Scheme::Point;

  LongItems<Scheme> items;
  Residues<Scheme> residues;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamBlock<Point> block(team, items.scheme.log_size);
    int item = block.polynomial();
    const int prime = pop_digit(item, items.scheme.max_pieces());
    const int term = pop_digit(item, static_cast<int>(residues.extent[1]));
    if (prime >= items.schedule(item).pieces_of_a) return;
    Point x[radix];
    block.load(&residues(item, term, prime, 0), x);
    block.template transform<Direction::forward>(items.scheme_of(item).ring(prime), x);
    block.store(x, &residues(item, term, prime, 0));
  }
};

/// Sums the products of all terms, and takes that back up to the top of each block. Unless the
/// operands are `Transformed`, they are at the top of their blocks too, and have one term.
template <class Scheme, bool Transformed>
struct MultiplyBlocks {
  using Point = typename Scheme::Point;

  LongItems<Scheme> items;
  Residues<Scheme> a;
  Strided<const Point, 4> b;
  Index b_prime_step;  ///< for the primes of a basis
  Index b_row_step;
  Residues<Scheme> products;  ///< with a term for each row

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamBlock<Point> block(team, items.scheme.log_size);
    // In this order, the teams that run at one time share their operands in the cache.
    int prime = block.polynomial();
    const int row = Transformed ? pop_digit(prime, static_cast<int>(products.extent[1])) : 0;
    const int item = pop_digit(prime, static_cast<int>(products.extent[0]));
    if (prime >= items.schedule(item).pieces_of_a) return;
    const auto ring = items.scheme_of(item).ring(prime);
    const Point* const own_b = b.data + items.turns.prime_of(item) * b_prime_step +
                               item * b.stride[0] + row * b_row_step + prime * b.stride[2];
    Point x[radix] = {};
    for (Index term = 0; term < (Transformed ? a.extent[1] : 1); ++term) {
      Point left[radix];
      Point right[radix];
      block.load(&a(item, term, prime, 0), left);
      if constexpr (!Transformed) block.template transform<Direction::forward>(ring, left);
      block.load(own_b + term * b.stride[1], right);
      if constexpr (!Transformed) block.template transform<Direction::forward>(ring, right);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = ring.multiply_add(x[k], left[k], right[k]);
    }
    block.template transform<Direction::inverse>(ring, x);
    block.store(x, &products(item, row, prime, 0));
  }
};

/// From an item's `products` (prime, point), at the tops of their blocks, to its row of results.
template <class Scheme, class Point, int Count>
KOKKOS_FORCEINLINE_FUNCTION void join_blocks(const Scheme& scheme, Schedule schedule,
                                             const TopGroup<Point, Count>& group,
                                             const Point* products,
                                             const Polynomials<typename Scheme::Word>& results,
                                             Index item, int row) {
  ThreadSums<Scheme> sums[Count / radix];
  for (int prime = 0; prime < schedule.pieces_of_a; ++prime) {
    Point x[Count];
    group.inverse(scheme.ring(prime), products + prime * Count * group.step(), x);
    const auto adder = scheme.adder(schedule, prime, prime);
    KARYON_UNROLL
    for (int k = 0; k < Count; k += radix) sums[k / radix].add(adder, x + k);
  }
  KARYON_UNROLL
  for (int k = 0; k < Count; k += radix)
    sums[k / radix].write(scheme, schedule,
                          {results, item, row, group.first() + k * group.step(), group.step()});
}

template <class Scheme, int Count>
struct JoinBlocks {
  using Point = typename Scheme::Point;

  LongItems<Scheme> items;
  Residues<Scheme> products;
  Polynomials<typename Scheme::Word> results;
  int first_row;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const TopGroup<Point, Count> group(items.scheme.log_size, thread);
    int item = group.polynomial();
    const int row = pop_digit(item, static_cast<int>(products.extent[1]));
    join_blocks(items.scheme_of(item), items.schedule(item), group, &products(item, row, 0, 0),
                results, item, first_row + row);
  }
};

}  // namespace karyon::detail::polynomial_kernels
