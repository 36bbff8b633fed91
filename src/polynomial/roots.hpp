// Each function fills the table of roots for a transform of 2^log_size points, which has that many.
#pragma once

#include <karyon/polynomial/options.hpp>

#include <cstddef>

#include "polynomial/complex_ring.hpp"
#include "polynomial/prime_ring.hpp"
#include "support/execution.hpp"

namespace karyon::detail::polynomial_kernels {

/// Where a GPU cuts a polynomial into blocks, each block has a table of its own, and the roots of
/// the top levels lie in the first slots of those, which are otherwise unused.
struct TableShape {
  int log_size;
  int top_levels;
};

template <class Point>
TableShape table_shape(Executor exec, int log_size) {
  const bool in_blocks = on_device(exec) && log_size > max_team_log_size;
  return {log_size, in_blocks ? log_size - log_block_size<Point> : 0};
}

void fill_complex_roots(Executor exec, TableShape shape, ComplexPoint<double>* table);

/// For the domain of a 64-bit prime, whose root is given.
void fill_ntt_roots(Executor exec, TableShape shape, Modulus modulus, std::byte* table);

struct ResidueBasis;

/// A table for each prime, and a copy of the basis.
void fill_basis_roots(Executor exec, TableShape shape, const ResidueBasis& basis,
                      ResidueBasis* copy, Multiplier<std::uint32_t>* tables);

}  // namespace karyon::detail::polynomial_kernels
