#include "polynomial/dispatch.hpp"

#include <algorithm>

#include "math/double_ring.hpp"
#include "polynomial/limb_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

ProductSetup choose_method(const ProductOptions& options, int log_length, int word_bits,
                           const Machine& machine) {
  ProductSetup setup;
  setup.log_length = log_length;
  setup.terms = options.terms;
  setup.method = options.method;
  setup.modulus = options.modulus ? options.modulus->value : 0;
  const bool wraps = !options.basis && (setup.modulus & (setup.modulus - 1)) == 0;
  if (options.modulus && !wraps) setup.target = TargetRing(setup.modulus);
  if (options.method == ProductMethod::automatic) {
    const bool fft_is_exact = wraps && log_length <= max_fft_log_length &&
                              FftBound(log_length, options.terms).holds_for_any_limbs();
    setup.method = fft_is_exact ? ProductMethod::fft : ProductMethod::ntt;
  }
  if (options.basis) setup.own = NttPrimes(*options.basis);
  if (options.modulus && is_ntt_prime(options.modulus->value, log_length))
    setup.own = NttPrimes(*options.modulus);
  if (setup.uses_own_prime()) {
    setup.own.arithmetic = choose_arithmetic(setup.own, word_bits, !setup.transforms(), machine);
  } else if (setup.method == ProductMethod::ntt && setup.transforms()) {
    setup.basis.emplace(setup.target, word_bits, log_length, options.terms);
  }
  return setup;
}

RingKind choose_arithmetic(const NttPrimes& primes, int word_bits, bool has_few_points,
                           const Machine& machine) {
  const std::uint64_t largest = std::ranges::max(primes.moduli, {}, &Modulus::value).value;
  if (largest < narrow_prime_limit) return RingKind::narrow_words;
  if (largest == Goldilocks::modulus) return RingKind::goldilocks;
  if (largest >= double_prime_limit || has_few_points) return RingKind::wide_words;
  if (!machine.gpu) return host_arithmetic_below_50_bits();
  // The GPUs that have the matrix instruction are those that are quick in double.
  return machine.gpu->matrix_instruction && word_bits == 64 ? RingKind::doubles
                                                            : RingKind::wide_words;
}

Kernel choose_kernel(const ProductSetup& setup, const Machine& machine) {
  if (!machine.gpu) return setup.transforms() ? Kernel::host_products : Kernel::host_short_products;
  if (!setup.transforms()) return Kernel::device_short_products;
  if (setup.method != ProductMethod::ntt) return Kernel::device_limbs;
  if (setup.log_length > max_team_log_size) return Kernel::device_long_products;
  return setup.uses_own_prime() ? Kernel::device_own_prime : Kernel::device_residues;
}

TransformKernel choose_transform_kernel(Index points, const Machine& machine) {
  if (points < radix) return TransformKernel::few_points;
  return machine.gpu ? TransformKernel::device_spectra : TransformKernel::host_spectra;
}

}  // namespace karyon::detail::polynomial_kernels
