#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace karyon {

/// Products take any modulus from 2 up, and transforms a prime = 1 mod 2N. Each call checks it.
struct Modulus {
  std::uint64_t value;
  /// The psi of an NTT, with psi^N = -1, or 0 for the default. No product depends on it.
  std::uint64_t root = 0;
};

/// Distinct primes = 1 mod 2N, each below 2^62. Views then have an axis for them, before the last.
struct RnsBasis {
  std::vector<std::uint64_t> primes;
  std::vector<std::uint64_t> roots = {};  ///< none, or one for each prime, as a Modulus has it
};

enum class SpectrumOrder {
  natural,
  bit_reversed  ///< point k lies at the place whose bits are those of k in reverse
};

/// Marks a View as the NTTs of some polynomials, and not their coefficients.
template <class View>
struct Spectra {
  View points;
  SpectrumOrder order = SpectrumOrder::natural;
};

template <class View>
Spectra(View, SpectrumOrder = {}) -> Spectra<View>;

/// How a product is formed. All but `inexact_fft` are exact for every input.
enum class ProductMethod {
  automatic,
  fft,         ///< double FFTs, on 16-bit limbs where needed; no modulus, and N up to 8192
  ntt,         ///< NTTs modulo a suitable modulus, or as many 30-bit primes as the operands need
  inexact_fft  ///< one double FFT whatever the operands; as `fft`; products take only 32-bit
               ///< elements
};

struct ProductOptions {
  ProductMethod method = ProductMethod::automatic;
  std::optional<Modulus> modulus = {};  ///< with none, products wrap
  int terms = 1;                        ///< the most columns that a prepared matrix may have
  std::optional<RnsBasis> basis = {};   ///< in place of a modulus
};

/// A word is rounded to its top `levels` digits of `base_bits` bits each.
struct BlindRotationOptions {
  int levels = 0;
  int base_bits = 0;
  ProductMethod method = ProductMethod::automatic;  ///< any but `ntt`, for both sizes of word
};

}  // namespace karyon
