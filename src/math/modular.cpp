#include "math/modular.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace karyon::detail::math {

std::uint64_t multiply_mod(std::uint64_t a, std::uint64_t b, std::uint64_t modulus) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b % modulus);
}

std::uint64_t power_mod(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus) {
  std::uint64_t power = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = multiply_mod(power, base, modulus);
    base = multiply_mod(base, base, modulus);
  }
  return power;
}

bool is_prime(std::uint64_t n) {
  // With these bases, the Miller-Rabin test makes no mistake below 2^64.
  constexpr std::array<std::uint64_t, 12> bases{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  if (n <= bases.back()) return std::find(bases.begin(), bases.end(), n) != bases.end();
  const int halvings = std::countr_zero(n - 1);
  if (halvings == 0) return false;
  const OddModulus modulus{n};
  const std::uint64_t one = modulus.scaled(1);
  return std::ranges::all_of(bases, [&](std::uint64_t base) {
    std::uint64_t x = modulus.power(modulus.scaled(base), (n - 1) >> halvings);
    if (x == one) return true;
    for (int i = 1; i < halvings && x != n - one; ++i) x = modulus.reduce_product(x, x);
    return x == n - one;
  });
}

std::uint64_t inverse_mod_word(std::uint64_t odd) {
  std::uint64_t inverse = odd;  // right in 3 bits; each Newton step doubles that
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

std::uint64_t negacyclic_root(std::uint64_t prime, std::uint64_t length) {
  const OddModulus modulus{prime};
  for (std::uint64_t candidate = 2;; ++candidate) {  // every non-square gives one
    const std::uint64_t root = modulus.power(modulus.scaled(candidate), (prime - 1) / (2 * length));
    if (modulus.reduce_product(modulus.power(root, length), 1) == prime - 1)
      return modulus.reduce_product(root, 1);
  }
}

std::uint64_t least_negacyclic_root(std::uint64_t prime, std::uint64_t length) {
  std::uint64_t root = negacyclic_root(prime, length);
  const OddModulus modulus{prime};
  const std::uint64_t square = modulus.scaled(multiply_mod(root, root, prime));
  std::uint64_t least = root;
  for (std::uint64_t odd_power = 1; odd_power < length; ++odd_power) {
    root = modulus.reduce_product(root, square);
    least = std::min(least, root);
  }
  return least;
}

}  // namespace karyon::detail::math
