// The tables of roots for the NTTs of products and of public spectra.
#pragma once

#include <karyon/polynomial/options.hpp>

#include "math/roots.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

inline constexpr const char* fill_label = "karyon::polynomial::fill_roots";

/// For the domain of a 64-bit prime, whose root is given.
void fill_ntt_roots(Executor exec, TableShape shape, Modulus modulus, std::byte* table);

struct ResidueBasis;

/// A table for each prime, and a copy of the basis.
void fill_basis_roots(Executor exec, TableShape shape, const ResidueBasis& basis,
                      ResidueBasis* copy, Multiplier<std::uint32_t>* tables);

}  // namespace karyon::detail::polynomial_kernels
