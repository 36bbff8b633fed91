// Modular arithmetic that the host does once for each call.
#pragma once

#include <cstdint>

#include "math/lanes.hpp"

namespace karyon::detail::math {

std::uint64_t multiply_mod(std::uint64_t a, std::uint64_t b, std::uint64_t modulus);
std::uint64_t power_mod(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus);
bool is_prime(std::uint64_t n);

/// The x with odd x = 1 modulo 2^64.
std::uint64_t inverse_mod_word(std::uint64_t odd);

/// Montgomery's arithmetic, in which a scaled number stands for itself over 2^64.
struct OddModulus {
  std::uint64_t value = 1;
  std::uint64_t inverse = 1;

  OddModulus() = default;
  explicit OddModulus(std::uint64_t odd) : value(odd), inverse(inverse_mod_word(odd)) {}

  [[nodiscard]] std::uint64_t scaled(std::uint64_t x) const {
    return multiply_mod(x, 0 - value, value);
  }

  /// a b / 2^64, reduced, for a reduced b. They are words, or vectors of words.
  template <class Words>
  [[nodiscard]] KARYON_INLINE Words reduce_product(Words a, std::type_identity_t<Words> b) const {
    const Words high = high_product(a, b);
    const Words excess = high_product(a * b * inverse, in_lanes<Words>(value));
    return high - excess + (high < excess ? in_lanes<Words>(value) : Words{});
  }

  /// Takes and gives a scaled number. The exponent is at least 1.
  [[nodiscard]] KARYON_INLINE std::uint64_t power(std::uint64_t base,
                                                  std::uint64_t exponent) const {
    std::uint64_t result = base;
    for (--exponent; exponent != 0; exponent /= 2) {
      if (exponent % 2 != 0) result = reduce_product(result, base);
      base = reduce_product(base, base);
    }
    return result;
  }
};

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
