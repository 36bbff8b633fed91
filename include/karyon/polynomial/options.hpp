#pragma once

#include <cstdint>

namespace karyon {

/// A prime modulus q = 1 mod 2N. The call that takes it checks it.
struct Modulus {
  std::uint64_t value;
};

/// How a product modulo 2^32 or 2^64 is formed. Every method is exact for every input.
enum class ProductMethod {
  automatic,
  fft,  ///< double FFTs, on 16-bit limbs where needed; 32-bit elements and N up to 4096 only
  ntt   ///< NTTs modulo as many 30-bit primes as the operands need
};

}  // namespace karyon
