#include "polynomial/residue_basis.hpp"

#include <array>
#include <cmath>
#include <span>

namespace karyon::detail::polynomial_kernels {
namespace {

/// The largest primes below 2^30 that are 1 modulo 2^17.
constexpr std::array<std::uint32_t, max_primes> standard_primes{1073479681, 1071513601, 1070727169,
                                                                1068236801, 1065484289, 1064697857};

BasisPrime basis_prime(std::uint32_t p, int sign_bits, int log_length) {
  const auto prime = Prime<std::uint32_t>::of(p);
  return {prime, prime.multiplier(1), prime.multiplier(prime.times_range(1)),
          sign_bits == 0 ? 0 : static_cast<std::uint32_t>(p - power_mod(2, sign_bits, p)),
          prime.times_range(negacyclic_root(p, std::uint64_t{1} << log_length))};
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
      cofactor_in_ring = ring.multiply_add<std::uint64_t>(0, cofactor_in_ring, ring.factor(other));
      divisor = multiply_mod(divisor, other, p);
    }
    const auto prime = Prime<std::uint32_t>::of(p);
    set.term[i] = {prime.multiplier(prime.times_range(power_mod(divisor, p - 2, p))),
                   ring.factor(cofactor_in_ring), 1 / static_cast<float>(p)};
    product *= static_cast<double>(p);
    product_in_ring = ring.multiply_add<std::uint64_t>(0, product_in_ring, ring.factor(p));
  }
  set.max_norms = (product / 4) * (product / 4);
  set.minus_product = ring.negate(ring.factor(product_in_ring));
  return set;
}

}  // namespace

ResidueBasis::ResidueBasis(const TargetRing& ring, int word_bits, int log_length, int terms)
    : size(0), prime{}, set{} {
  // A small target prime is a basis by itself: multiples of it do not change the result.
  const bool small_target = ring.modulus() < basis_prime_limit &&
                            splits_negacyclic(ring.modulus(), std::uint64_t{1} << log_length);
  const auto target = static_cast<std::uint32_t>(ring.modulus());
  const auto primes =
      small_target ? std::span(&target, 1) : std::span<const std::uint32_t>(standard_primes);
  const double largest_norms = std::ldexp(1.0, 4 * word_bits + 2 * log_length) * terms * terms;
  for (const std::uint32_t p : primes) {
    prime[size] = basis_prime(p, ring.modulus() == 0 ? word_bits : 0, log_length);
    set[size] = prime_set(primes.first(size + 1), ring, log_length);
    if (set[size++].max_norms >= largest_norms) break;
  }
}

}  // namespace karyon::detail::polynomial_kernels
