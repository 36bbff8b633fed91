// The three kinds of public spectra. A domain has a ring, and converts between the caller's numbers
// and the ring's points.
#pragma once

#include <karyon/detail/complex.hpp>

#include "math/complex_ring.hpp"
#include "math/prime_ring.hpp"
#include "polynomial/goldilocks_ring.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

struct ComplexDomain {
  using Number = Complex<double>;
  using Point = ComplexPoint<double>;
  static constexpr int fold = 2;

  ComplexRing<double> ring;
  double inverse_size;

  template <Direction Way>
  [[nodiscard]] KARYON_INLINE static Point enter(Point x) {
    return x;
  }
  template <Direction Way>
  [[nodiscard]] KARYON_INLINE Point leave(Point x) const {
    return Way == Direction::forward ? x : Point{x.re * inverse_size, x.im * inverse_size};
  }

  [[nodiscard]] KARYON_INLINE static Point from_integers(const std::int32_t (&integers)[fold]) {
    return {static_cast<double>(integers[0]), -static_cast<double>(integers[1])};
  }
  [[nodiscard]] KARYON_INLINE static std::int32_t to_integer(Point x, int part) {
    return static_cast<std::int32_t>(
        same_bits<std::uint64_t>(wrapped(part == 0 ? x.re : -x.im, 0x1p32) + rounder));
  }
};

/// An int32 enters as its residue, and leaves centred, then wrapped.
struct CentredIntegers {
  using Number = std::uint64_t;
  using Point = std::uint64_t;
  static constexpr int fold = 1;

  std::uint64_t modulus;
  std::uint64_t lift;  // the least multiple of it that is 2^31 or more

  explicit CentredIntegers(std::uint64_t prime)
      : modulus(prime), lift(((std::uint64_t{1} << 31) / prime + 1) * prime) {}

  [[nodiscard]] KARYON_INLINE Point from_integers(const std::int32_t (&integers)[fold]) const {
    return lift + static_cast<std::uint64_t>(std::int64_t{integers[0]});
  }
  [[nodiscard]] KARYON_INLINE std::int32_t to_integer(Point x, int /*part*/) const {
    return static_cast<std::int32_t>(x > modulus / 2 ? x - modulus : x);
  }
};

/// Whether one of the domains below serves a prime.
inline bool has_domain(std::uint64_t prime) {
  return prime == Goldilocks::modulus || prime < std::uint64_t{1} << 62;
}

struct GoldilocksDomain : CentredIntegers {
  GoldilocksRing ring{};
  GoldilocksRing::Root last_factor;

  /// The inverse transform ends by multiplying with `factor`.
  GoldilocksDomain(std::uint64_t prime, std::uint64_t factor)
      : CentredIntegers(prime), last_factor(GoldilocksRing::factor(Goldilocks(factor))) {}

  template <Direction Way>
  [[nodiscard]] KARYON_INLINE static Point enter(Point x) {
    return Way == Direction::forward ? x : Goldilocks(x).value();
  }
  template <Direction Way>
  [[nodiscard]] KARYON_INLINE Point leave(Point x) const {
    return Way == Direction::forward ? Goldilocks(x).value()
                                     : GoldilocksRing::scale(x, last_factor);
  }
};

struct PrimeDomain : CentredIntegers {
  PrimeRing<std::uint64_t> ring;
  Multiplier<std::uint64_t> last_factor;
  std::uint64_t reciprocal;  // floor(2^64 / p)

  PrimeDomain(std::uint64_t prime, std::uint64_t factor)
      : CentredIntegers(prime),
        ring{nullptr, Prime<std::uint64_t>::of(prime)},
        last_factor(ring.prime.multiplier(factor)),
        reciprocal(ring.prime.multiplier(1).quotient) {}

  template <Direction Way>
  [[nodiscard]] KARYON_INLINE Point enter(Point x) const {
    if (x >= 2 * modulus) [[unlikely]]
      x -= high_product(x, reciprocal) * modulus;
    return x;
  }
  template <Direction Way>
  [[nodiscard]] KARYON_INLINE Point leave(Point x) const {
    return halve_range(
        Way == Direction::forward ? halve_range(x, 2 * modulus) : ring.prime.scale(x, last_factor),
        modulus);
  }
};

}  // namespace karyon::detail::polynomial_kernels
