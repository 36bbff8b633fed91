// Modular arithmetic that the host does once for each call.
#pragma once

#include <cstdint>

namespace karyon::detail::math {

std::uint64_t multiply_mod(std::uint64_t a, std::uint64_t b, std::uint64_t modulus);
std::uint64_t power_mod(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus);
bool is_prime(std::uint64_t n);

/// The x with odd x = 1 modulo 2^64.
std::uint64_t inverse_mod_word(std::uint64_t odd);

/// 1 / 2^log_length, modulo a prime that is 1 modulo that.
inline std::uint64_t inverse_of_length(std::uint64_t prime, int log_length) {
  return prime - ((prime - 1) >> log_length);
}

/// Whether an NTT can work modulo this: it is a prime, and X^length + 1 has its roots there.
inline bool splits_negacyclic(std::uint64_t modulus, std::uint64_t length) {
  return modulus % (2 * length) == 1 && is_prime(modulus);
}

/// A root of X^length + 1 modulo a prime = 1 mod 2 length.
std::uint64_t negacyclic_root(std::uint64_t prime, std::uint64_t length);

/// The least of those roots.
std::uint64_t least_negacyclic_root(std::uint64_t prime, std::uint64_t length);

}  // namespace karyon::detail::math
