// Each function fills the table of roots for a transform of 2^log_size points, which has that many.
#pragma once

#include "polynomial/complex_ring.hpp"
#include "polynomial/prime_ring.hpp"
#include "support/execution.hpp"

namespace karyon::detail::polynomial_kernels {

void fill_complex_roots(Executor exec, int log_size, ComplexPoint<double>* table);
void fill_goldilocks_roots(Executor exec, int log_size, std::uint64_t psi, std::uint64_t* table);
void fill_prime_roots(Executor exec, int log_size, Prime<std::uint64_t> prime, std::uint64_t psi,
                      Multiplier<std::uint64_t>* table);

struct ResidueBasis;

/// A table for each prime, and a copy of the basis.
void fill_basis_roots(Executor exec, int log_size, const ResidueBasis& basis, ResidueBasis* copy,
                      Multiplier<std::uint32_t>* tables);

}  // namespace karyon::detail::polynomial_kernels
