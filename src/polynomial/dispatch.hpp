#pragma once

#include "backend/device_limits.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

enum class Kernel {
  host_short_products,
  host_products,
  device_short_products,
  device_limbs,
  device_residues,
  device_own_prime,
  device_long_products
};
enum class TransformKernel { few_points, host_spectra, device_spectra };

/// The method and the primes, for options that are checked. The setup has no memory yet.
ProductSetup choose_method(const ProductOptions& options, int log_length, int word_bits,
                           const Machine& machine);

/// The largest prime decides.
RingKind choose_arithmetic(const NttPrimes& primes, int word_bits, bool has_few_points,
                           const Machine& machine);

Kernel choose_kernel(const ProductSetup& setup, const Machine& machine);

TransformKernel choose_transform_kernel(Index points, const Machine& machine);

}  // namespace karyon::detail::polynomial_kernels
