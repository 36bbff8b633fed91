#include "polynomial/dispatch.hpp"

#include "polynomial/domains.hpp"
#include "polynomial/limb_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

ProductSetup choose_method(const ProductOptions& options, int log_length, int word_bits,
                           const Machine& machine) {
  ProductSetup setup;
  setup.log_length = log_length;
  setup.terms = options.terms;
  setup.method = options.method;
  if (options.modulus) setup.target = TargetRing(options.modulus->value);
  if (options.method == ProductMethod::automatic) {
    const bool fft_is_exact = !options.modulus && log_length <= max_fft_log_length &&
                              FftBound(log_length, options.terms).holds_for_any_limbs();
    setup.method = fft_is_exact ? ProductMethod::fft : ProductMethod::ntt;
  }
  const std::uint64_t modulus = setup.target.modulus();
  const bool own_prime = machine.gpu && word_bits == 64 && modulus >= basis_prime_limit &&
                         has_domain(modulus) && splits_negacyclic(modulus, setup.length());
  if (setup.method == ProductMethod::ntt && setup.transforms() && !own_prime)
    setup.basis.emplace(setup.target, word_bits, log_length, options.terms);
  return setup;
}

Kernel choose_kernel(const ProductSetup& setup, const Machine& machine) {
  if (!setup.transforms()) return Kernel::schoolbook;
  if (!machine.gpu) return Kernel::host_products;
  if (setup.method != ProductMethod::ntt) return Kernel::device_limbs;
  if (setup.log_length > max_team_log_size) return Kernel::device_long_products;
  return setup.uses_own_prime() ? Kernel::device_own_prime : Kernel::device_residues;
}

TransformKernel choose_transform_kernel(Index points, const Machine& machine) {
  if (points < radix) return TransformKernel::few_points;
  return machine.gpu ? TransformKernel::device_spectra : TransformKernel::host_spectra;
}

}  // namespace karyon::detail::polynomial_kernels
