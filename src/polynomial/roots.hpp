// The constants and the tables of roots, for the NTTs of products and of public spectra.
#pragma once

#include "math/prime_ring.hpp"
#include "math/roots.hpp"
#include "polynomial/arithmetic.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

inline constexpr const char* fill_label = "karyon::polynomial::fill_roots";

/// For spectra that a GPU may cut into blocks, and that the host does not leave in natural order.
inline TableShape table_shape_for(RingKind arithmetic, int log_size, const Machine& machine) {
  if (!machine.gpu) return {log_size, 0, host_lane_levels(arithmetic, log_size)};
  return arithmetic == RingKind::complex ? table_shape<ComplexPoint<double>>(log_size, machine)
                                         : table_shape<std::uint64_t>(log_size, machine);
}

/// Gives a root to each prime that has none: the documented one, or else any that is quick to find.
void choose_roots(NttPrimes& primes, int log_length, bool documented);

/// Reserves their domains, and returns the bytes of a table for each.
Index reserve_domains(PlanSetup& setup, NttPrimes& primes, int log_length);

void write_domains(Executor exec, const NttPrimes& primes, int log_length, std::byte* memory);

/// From the domains in `memory`.
void fill_ntt_roots(Executor exec, const NttPrimes& primes, TableShape shape, std::byte* memory,
                    std::byte* tables);

struct ResidueBasis;

/// A table for each prime, and a copy of the basis.
void fill_basis_roots(Executor exec, TableShape shape, const ResidueBasis& basis,
                      ResidueBasis* copy, Multiplier<std::uint32_t>* tables);

}  // namespace karyon::detail::polynomial_kernels
