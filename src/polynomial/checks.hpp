// The checks that products and transforms share.
#pragma once

#include <karyon/polynomial/calls.hpp>

#include <bit>

#include "polynomial/modular.hpp"
#include "support/checks.hpp"

namespace karyon::detail::polynomial_kernels {

inline constexpr int max_length = 1 << 16;

/// Returns its logarithm. A refusal reads `before`, the length, and `after`.
inline int checked_log_length(const Checks& check, Index length, int least, const char* before,
                              const char* after = "") {
  check.require(
      length >= least && length <= max_length && std::has_single_bit(static_cast<unsigned>(length)),
      before, length, after, "; expected a power of two from ", least, " to ", max_length);
  return std::countr_zero(static_cast<unsigned>(length));
}

inline void check_modulus(const Checks& check, Modulus modulus, int log_length) {
  const std::uint64_t q = modulus.value;
  const std::uint64_t order = std::uint64_t{2} << log_length;
  check.require(is_prime(q), "modulus is ", q, "; expected a prime");
  check.require(q % order == 1, "modulus is ", q, ", which is ", q % order, " modulo 2N = ", order,
                "; expected 1");
  if (modulus.root == 0) return;
  check.require(modulus.root < q, "root is ", modulus.root, "; expected one below the modulus ", q);
  const std::uint64_t power = power_mod(modulus.root, order / 2, q);
  check.require(power == q - 1, "root is ", modulus.root, ", whose power N = ", order / 2, " is ",
                power, " modulo ", q, "; expected ", q - 1, ", which is -1");
}

template <class Setup>
const Setup& setup_of(const Checks& check, PlanState<Setup> state, const char* name = "this plan") {
  if (state.setup == nullptr)
    check.fail(std::string(name) + " was moved from; expected one that holds its tables");
  return *state.setup;
}

}  // namespace karyon::detail::polynomial_kernels
