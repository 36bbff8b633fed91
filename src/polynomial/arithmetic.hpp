// The primes of an NTT, and the arithmetic that serves them.
#pragma once

#include <karyon/polynomial/goldilocks.hpp>
#include <karyon/polynomial/options.hpp>

#include "backend/device_limits.hpp"
#include "core/plan.hpp"
#include "math/modular.hpp"

namespace karyon::detail::polynomial_kernels {

enum class RingKind {
  complex,
  narrow_words,      ///< for primes below 2^30
  doubles,           ///< below 2^50
  words_of_52_bits,  ///< likewise, on the host
  wide_words,        ///< below 2^62
  goldilocks
};

inline constexpr std::uint64_t narrow_prime_limit = 1 << 30;
inline constexpr std::uint64_t wide_prime_limit = std::uint64_t{1} << 62;

inline bool has_arithmetic(std::uint64_t prime) {
  return prime == Goldilocks::modulus || prime < wide_prime_limit;
}

inline bool is_ntt_prime(std::uint64_t modulus, int log_length) {
  return has_arithmetic(modulus) &&
         math::splits_negacyclic(modulus, std::uint64_t{1} << log_length);
}

/// What this build's host vectors are best at, for primes from 2^30 to 2^50.
RingKind host_arithmetic_below_50_bits();

/// From this length on, the widest host vectors run along one polynomial.
inline constexpr Index min_length_along_lanes = 256;

/// The levels of a host transform that lie within its vectors. There are none where it is too
/// short.
int host_lane_levels(RingKind arithmetic, int log_size);

struct NttPrimes {
  std::vector<Modulus> moduli = {};
  bool is_basis = false;  ///< the Views then have an axis for them
  RingKind arithmetic = RingKind::complex;
  MemoryPart<std::byte> domains = {};

  NttPrimes() = default;
  explicit NttPrimes(Modulus prime) : moduli{prime} {}
  explicit NttPrimes(const RnsBasis& basis) : is_basis(true) {
    for (std::size_t i = 0; i < basis.primes.size(); ++i)
      moduli.push_back({basis.primes[i], basis.roots.empty() ? 0 : basis.roots[i]});
  }

  /// The extent of their axis, or 0 if there is none.
  [[nodiscard]] Index axis() const { return is_basis ? std::ssize(moduli) : 0; }
  /// Of the tables, of which an FFT has one too.
  [[nodiscard]] Index count() const { return larger<Index>(std::ssize(moduli), 1); }
};

}  // namespace karyon::detail::polynomial_kernels
