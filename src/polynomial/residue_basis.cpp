#include "polynomial/residue_basis.hpp"

#include <array>
#include <cmath>
#include <span>

namespace karyon::detail::polynomial_kernels {
namespace {

/// The largest primes below 2^30 that are 1 modulo 2^17.
constexpr std::array<std::uint32_t, max_primes> standard_primes{1073479681, 1071513601, 1070727169,
                                                                1068236801, 1065484289, 1064697857};

/// Of a value times 2^bits.
Multiplier<std::uint32_t> narrow_multiplier(std::uint64_t p, std::uint64_t value, int bits) {
  const OddModulus modulus{p};
  return multiplier_of<std::uint32_t, 32>(modulus, modulus.scaled(value << bits));
}

BasisPrime basis_prime(std::uint32_t p, int sign_bits, int log_length) {
  const OddModulus modulus{p};
  return {{p, static_cast<std::uint32_t>(modulus.inverse)},
          narrow_multiplier(p, 1, 0),
          narrow_multiplier(p, 1, 32),
          sign_bits == 0 ? 0 : static_cast<std::uint32_t>(p - power_mod(2, sign_bits, p)),
          modulus,
          modulus.scaled(negacyclic_root(p, std::uint64_t{1} << log_length))};
}

std::uint64_t times(const TargetRing& ring, std::uint64_t a, std::uint64_t b) {
  return ring.modulus() == 0 ? a * b : multiply_mod(a, b, ring.modulus());
}

TargetFactor target_factor(const TargetRing& ring, std::uint64_t value) {
  if (ring.modulus() == 0) return {value, 0};
  return {value,
          static_cast<std::uint32_t>((static_cast<__uint128_t>(value) << 32) / ring.modulus())};
}

PrimeSet prime_set(std::span<const std::uint32_t> primes, const TargetRing& ring, int log_length) {
  PrimeSet set{};
  double product = 1;
  std::uint64_t product_in_ring = 1;
  for (std::size_t i = 0; i < primes.size(); ++i) {
    const std::uint64_t p = primes[i];
    std::uint64_t cofactor_in_ring = 1;
    // The inverse transform leaves a factor of N, and the pointwise product one of 2^-32.
    std::uint64_t divisor = std::uint64_t{1} << log_length;
    for (const std::uint32_t other : primes) {
      if (other == p) continue;
      cofactor_in_ring = times(ring, cofactor_in_ring, other);
      divisor = multiply_mod(divisor, other, p);
    }
    set.term[i] = {narrow_multiplier(p, power_mod(divisor, p - 2, p), 32),
                   target_factor(ring, cofactor_in_ring), 1 / static_cast<float>(p)};
    product *= static_cast<double>(p);
    product_in_ring = times(ring, product_in_ring, p);
  }
  set.max_norms = (product / 4) * (product / 4);
  set.minus_product =
      target_factor(ring, product_in_ring == 0 ? 0 : ring.modulus() - product_in_ring);
  return set;
}

}  // namespace

ResidueBasis::ResidueBasis(const TargetRing& ring, int word_bits, int log_length, int terms)
    : size(0), prime{}, set{} {
  const double largest_norms = std::ldexp(1.0, 4 * word_bits + 2 * log_length) * terms * terms;
  for (const std::uint32_t p : standard_primes) {
    prime[size] = basis_prime(p, ring.modulus() == 0 ? word_bits : 0, log_length);
    set[size] = prime_set(std::span(standard_primes).first(size + 1), ring, log_length);
    if (set[size++].max_norms >= largest_norms) break;
  }
}

}  // namespace karyon::detail::polynomial_kernels
