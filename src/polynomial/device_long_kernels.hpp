// The steps of a GPU product that is too long for scratch, by NTTs.
#pragma once

#include "polynomial/device_blocks.hpp"
#include "polynomial/device_rows.hpp"
#include "polynomial/residue_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

/// Buffers of residues are (item, term, prime, point).
using Residues = Strided<std::uint32_t, 4>;
using ResidueGroup = TopGroup<std::uint32_t>;
using ResidueBlock = TeamBlock<std::uint32_t>;

/// What tells each item how many primes it needs.
template <class Word>
struct LongItems {
  ResidueScheme<Word> scheme;
  const double* a_norms = nullptr;  // null if every prime is needed
  const double* b_norms = nullptr;
  int b_norm_step = 0;

  [[nodiscard]] KOKKOS_FUNCTION Schedule schedule(int item) const {
    if (a_norms == nullptr) return {scheme.primes, scheme.primes};
    return scheme.schedule({a_norms[item], b_norms[item * b_norm_step]});
  }
};

template <class Word>
struct SplitIntoBlocks {
  LongItems<Word> items;
  Strided<const Word, 3> rows;
  Residues residues;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const ResidueGroup group(items.scheme.log_size, thread);
    int item = group.polynomial();
    const int term = pop_digit(item, static_cast<int>(rows.extent[1]));
    const int primes = items.schedule(item).pieces_of_a;
    for (int prime = 0; prime < primes; ++prime) {
      std::uint32_t x[2][radix];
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
template <class Word>
struct TransformBlocks {
  LongItems<Word> items;
  Residues residues;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const ResidueBlock block(team, items.scheme.log_size);
    int item = block.polynomial();
    const int prime = pop_digit(item, items.scheme.primes);
    const int term = pop_digit(item, static_cast<int>(residues.extent[1]));
    if (prime >= items.schedule(item).pieces_of_a) return;
    std::uint32_t x[radix];
    block.load(&residues(item, term, prime, 0), x);
    block.transform<Direction::forward>(items.scheme.ring(prime), x);
    block.store(x, &residues(item, term, prime, 0));
  }
};

/// Sums the products of all terms, and takes that back up to the top of each block.
template <class Word>
struct MultiplyBlocks {
  LongItems<Word> items;
  Residues a;
  Strided<const std::uint32_t, 4> b;
  Residues products;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const ResidueBlock block(team, items.scheme.log_size);
    int item = block.polynomial();
    const int prime = pop_digit(item, items.scheme.primes);
    if (prime >= items.schedule(item).pieces_of_a) return;
    const auto ring = items.scheme.ring(prime);
    std::uint32_t x[radix] = {};
    for (Index term = 0; term < a.extent[1]; ++term) {
      std::uint32_t left[radix];
      std::uint32_t right[radix];
      block.load(&a(item, term, prime, 0), left);
      block.load(&b(item, term, prime, 0), right);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = ring.multiply_add(x[k], left[k], right[k]);
    }
    block.transform<Direction::inverse>(ring, x);
    block.store(x, &products(item, 0, prime, 0));
  }
};

template <class Word>
struct JoinBlocks {
  LongItems<Word> items;
  Residues products;
  Strided<Word, 3> results;
  int row;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const ResidueGroup group(items.scheme.log_size, thread);
    const int item = group.polynomial();
    const Schedule schedule = items.schedule(item);
    ThreadSums lower(items.scheme, schedule);
    ThreadSums upper(items.scheme, schedule);
    for (int prime = 0; prime < schedule.pieces_of_a; ++prime) {
      std::uint32_t x[2][radix];
      group.inverse(items.scheme.ring(prime), &products(item, 0, prime, 0), x);
      lower.add(prime, prime, x[0]);
      upper.add(prime, prime, x[1]);
    }
    lower.write({results, item, row, group.first(0), group.step()});
    upper.write({results, item, row, group.first(1), group.step()});
  }
};

}  // namespace karyon::detail::polynomial_kernels
