// The steps of a GPU product that is too long for scratch, by NTTs.
#pragma once

#include "math/device/blocks.hpp"
#include "polynomial/device/rows.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Buffers of residues are (item, term, prime, point).
template <class Scheme>
using Residues = Strided<typename Scheme::Point, 4>;

/// What tells each item how many primes it needs.
template <class Scheme>
struct LongItems {
  Scheme scheme;
  const double* a_norms = nullptr;  // null if every prime is needed
  const double* b_norms = nullptr;
  int b_norm_step = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Schedule schedule(int item) const {
    if (a_norms == nullptr) return {scheme.max_pieces(), scheme.max_pieces()};
    return scheme.schedule({a_norms[item], b_norms[item * b_norm_step]});
  }
};

template <class Scheme>
struct SplitIntoBlocks {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;

  LongItems<Scheme> items;
  Strided<const Word, 3> rows;
  Residues<Scheme> residues;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const TopGroup<Point> group(items.scheme.log_size, thread);
    int item = group.polynomial();
    const int term = pop_digit(item, static_cast<int>(rows.extent[1]));
    const int primes = items.schedule(item).pieces_of_a;
    for (int prime = 0; prime < primes; ++prime) {
      Point x[2][radix];
      KARYON_UNROLL
      for (int half = 0; half < 2; ++half) {
        ThreadRow<const Word, 1>(rows, item, term, group.first(half), group.step())
            .read(items.scheme, {prime, primes}, x[half]);
      }
      group.forward(items.scheme.ring(prime), x, &residues(item, term, prime, 0));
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
    block.template transform<Direction::forward>(items.scheme.ring(prime), x);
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
  Residues<Scheme> products;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamBlock<Point> block(team, items.scheme.log_size);
    int item = block.polynomial();
    const int prime = pop_digit(item, items.scheme.max_pieces());
    if (prime >= items.schedule(item).pieces_of_a) return;
    const auto ring = items.scheme.ring(prime);
    Point x[radix] = {};
    for (Index term = 0; term < (Transformed ? a.extent[1] : 1); ++term) {
      Point left[radix];
      Point right[radix];
      block.load(&a(item, term, prime, 0), left);
      if constexpr (!Transformed) block.template transform<Direction::forward>(ring, left);
      block.load(&b(item, term, prime, 0), right);
      if constexpr (!Transformed) block.template transform<Direction::forward>(ring, right);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = ring.multiply_add(x[k], left[k], right[k]);
    }
    block.template transform<Direction::inverse>(ring, x);
    block.store(x, &products(item, 0, prime, 0));
  }
};

template <class Scheme>
struct JoinBlocks {
  using Point = typename Scheme::Point;

  LongItems<Scheme> items;
  Residues<Scheme> products;
  Strided<typename Scheme::Word, 3> results;
  int row;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Scheme& scheme = items.scheme;
    const TopGroup<Point> group(scheme.log_size, thread);
    const int item = group.polynomial();
    const Schedule schedule = items.schedule(item);
    ThreadSums<Scheme> lower;
    ThreadSums<Scheme> upper;
    for (int prime = 0; prime < schedule.pieces_of_a; ++prime) {
      Point x[2][radix];
      group.inverse(scheme.ring(prime), &products(item, 0, prime, 0), x);
      const auto adder = scheme.adder(schedule, prime, prime);
      lower.add(adder, x[0]);
      upper.add(adder, x[1]);
    }
    lower.write(scheme, schedule, {results, item, row, group.first(0), group.step()});
    upper.write(scheme, schedule, {results, item, row, group.first(1), group.step()});
  }
};

}  // namespace karyon::detail::polynomial_kernels
