#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace karyon {

/// A residue modulo the prime p = 2^64 - 2^32 + 1, for host and device code. It has the bytes of
/// its value. Since 2^64 = 2^32 - 1 and 2^96 = -1 here, no operation divides.
class Goldilocks {
 public:
  static constexpr std::uint64_t modulus = 0xffffffff00000001;

  constexpr Goldilocks() = default;

  /// The word need not be reduced.
  KOKKOS_FUNCTION constexpr explicit Goldilocks(std::uint64_t word)
      : value_(word < modulus ? word : word - modulus) {}

  KOKKOS_FUNCTION static constexpr Goldilocks from_signed(std::int64_t integer) {
    return Goldilocks(static_cast<std::uint64_t>(integer) + (integer < 0 ? modulus : 0));
  }

  /// The root of order 2^log_order that Karyon's NTT uses. Up to order 64, it is a power of two.
  /// There is none unless log_order is 0 to 32, and the result is then 0.
  KOKKOS_FUNCTION static constexpr Goldilocks root_of_unity(int log_order) {
    if (log_order < 0 || log_order > 32) return {};
    Goldilocks root(12037493425763644479U);
    for (int halvings = log_order; halvings < 32; ++halvings) root *= root;
    return root;
  }

  /// In [0, p).
  [[nodiscard]] KOKKOS_FUNCTION constexpr std::uint64_t value() const { return value_; }

  /// In (-p/2, p/2).
  [[nodiscard]] KOKKOS_FUNCTION constexpr std::int64_t centred() const {
    return static_cast<std::int64_t>(value_ > modulus / 2 ? value_ - modulus : value_);
  }

  KOKKOS_FUNCTION friend constexpr bool operator==(Goldilocks a, Goldilocks b) {
    return a.value_ == b.value_;
  }
  KOKKOS_FUNCTION friend constexpr Goldilocks operator-(Goldilocks a, Goldilocks b) {
    return reduced(a.value_ - b.value_ + (a.value_ < b.value_ ? modulus : 0));
  }
  KOKKOS_FUNCTION friend constexpr Goldilocks operator+(Goldilocks a, Goldilocks b) {
    return a - reduced(modulus - b.value_);
  }
  KOKKOS_FUNCTION friend constexpr Goldilocks operator*(Goldilocks a, Goldilocks b) {
    const std::uint64_t a_low = a.value_ & low_half;
    const std::uint64_t b_low = b.value_ & low_half;
    const std::uint64_t middle = (a.value_ >> 32) * b_low + (a_low * b_low >> 32);
    const std::uint64_t carry = (a_low * (b.value_ >> 32) + (middle & low_half)) >> 32;
    return from_halves(a.value_ * b.value_,
                       (a.value_ >> 32) * (b.value_ >> 32) + (middle >> 32) + carry);
  }
  KOKKOS_FUNCTION constexpr Goldilocks operator-() const { return Goldilocks() - *this; }
  KOKKOS_FUNCTION constexpr Goldilocks& operator+=(Goldilocks b) { return *this = *this + b; }
  KOKKOS_FUNCTION constexpr Goldilocks& operator-=(Goldilocks b) { return *this = *this - b; }
  KOKKOS_FUNCTION constexpr Goldilocks& operator*=(Goldilocks b) { return *this = *this * b; }

  /// The product with 2^exponent, by shifts. The exponent may be negative.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Goldilocks times_two_to(int exponent) const {
    const int shift = (exponent % 192 + 192) % 192;
    const Goldilocks x = shift < 96 ? *this : -*this;
    return shift % 96 < 64 ? x.shifted(shift % 96) : x.shifted(32).shifted(shift % 96 - 32);
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr Goldilocks power(std::uint64_t exponent) const {
    Goldilocks result(1);
    for (Goldilocks square = *this; exponent != 0; exponent /= 2, square *= square) {
      if (exponent % 2 != 0) result *= square;
    }
    return result;
  }

  /// That of 0 is 0.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Goldilocks inverse() const { return power(modulus - 2); }

 private:
  static constexpr std::uint64_t low_half = 0xffffffff;

  KOKKOS_FUNCTION static constexpr Goldilocks reduced(std::uint64_t value) {
    Goldilocks x;
    x.value_ = value;
    return x;
  }

  /// low + 2^64 high.
  KOKKOS_FUNCTION static constexpr Goldilocks from_halves(std::uint64_t low, std::uint64_t high) {
    return Goldilocks(low) + reduced((high << 32) - (high & low_half)) - reduced(high >> 32);
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr Goldilocks shifted(int bits) const {
    return bits == 0 ? *this : from_halves(value_ << bits, value_ >> (64 - bits));
  }

  std::uint64_t value_ = 0;
};

}  // namespace karyon
