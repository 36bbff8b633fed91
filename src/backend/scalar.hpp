// Small scalar helpers that host and device code share.
#pragma once

#include <karyon/detail/compiler.hpp>
#include <karyon/detail/strided.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace karyon::detail {

// std::min and std::max cannot be called from device code.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T smaller(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T larger(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T ceil_div(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T round_up(T a, std::type_identity_t<T> multiple) {
  return ceil_div(a, multiple) * multiple;
}

template <class Real, std::enable_if_t<std::is_floating_point_v<Real>, int> = 0>
KOKKOS_FORCEINLINE_FUNCTION Real square_root(Real x) {
  return std::sqrt(x);
}

/// a b + c, rounded once.
KOKKOS_FORCEINLINE_FUNCTION double fused(double a, double b, double c) { return std::fma(a, b, c); }

/// For templates that take vectors too, where it is true if any lane is.
template <class Word, std::enable_if_t<std::is_unsigned_v<Word>, int> = 0>
KOKKOS_FORCEINLINE_FUNCTION bool any_at_least(Word x, Word bound) {
  return x >= bound;
}

/// The lowest `bits` bits of a number, in reverse.
KOKKOS_FORCEINLINE_FUNCTION int reversed_bits(int number, int bits) {
  auto x = static_cast<std::uint32_t>(number);
#ifdef __CUDA_ARCH__
  x = __brev(x);
#else
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  x = x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
#endif
  return static_cast<int>(x >> 1 >> (31 - bits));
}

/// The size of the fewest equal parts of `whole` that are `most` at most.
inline Index equal_part(Index whole, Index most) {
  return ceil_div(whole, ceil_div(whole, larger<Index>(most, 1)));
}

/// Takes the lowest digit, in base `base`, off `number`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T pop_digit(T& number, std::type_identity_t<T> base) {
  const T digit = number % base;
  number /= base;
  return digit;
}

/// Counts a digit up, and tells whether that took it back to 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool wraps(T& digit, std::type_identity_t<T> base) {
  digit = digit + 1 < base ? digit + 1 : 0;
  return digit == 0;
}

/// Adding this to a double below 2^51 leaves the nearest integer in the low bits of the sum.
inline constexpr double rounder = 0x1.8p52;

/// std::bit_cast, for device code too.
template <class To, class From>
KARYON_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  // HIP has no std::memcpy on the device.
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

/// The upper half of the full product.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#elif defined(__SIZEOF_INT128__) && !defined(__SYCL_DEVICE_ONLY__)
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#else
  constexpr std::uint64_t low = 0xffffffff;
  const std::uint64_t cross = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  return (a >> 32) * (b >> 32) + (cross >> 32) + (((a & low) * (b >> 32) + (cross & low)) >> 32);
#endif
}

// These add either half of the product of the lowest 52 bits of a and b.

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t add_low_52(std::uint64_t sum, std::uint64_t a,
                                                     std::uint64_t b) {
  return sum + (a * b << 12 >> 12);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t add_high_52(std::uint64_t sum, std::uint64_t a,
                                                      std::uint64_t b) {
  return sum + high_product(a << 12, b << 12 >> 12);
}

/// Division by a multiplication, where the dividend times the divisor is below 2^31.
class SmallDivisor {
 public:
  explicit SmallDivisor(int divisor) : reciprocal_(ceil_div(1U << 31, divisor)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int quotient(int dividend) const {
    return static_cast<int>(high_product(2 * static_cast<std::uint32_t>(dividend), reciprocal_));
  }

 private:
  std::uint32_t reciprocal_;
};

/// The same for any int that is not negative, at the cost of a shift.
class Divisor {
 public:
  explicit Divisor(int divisor)
      : divisor_(divisor),
        shift_(static_cast<int>(std::bit_width(static_cast<unsigned>(divisor - 1)))),
        reciprocal_(static_cast<std::uint32_t>(ceil_div(Index{1} << (31 + shift_), divisor))) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int value() const { return divisor_; }

  KOKKOS_FORCEINLINE_FUNCTION int pop_digit(int& number) const {
    const int dividend = number;
    number = static_cast<int>(high_product(2 * static_cast<std::uint32_t>(number), reciprocal_) >>
                              shift_);
    return dividend - number * divisor_;
  }

 private:
  int divisor_;
  int shift_;
  std::uint32_t reciprocal_;
};

/// Calls `function` with `value` as a std::integral_constant. `value` is in [First, Last].
template <int First, int Last, class Function>
void with_constant(int value, const Function& function) {
  if constexpr (First < Last) {
    if (value != First) return with_constant<First + 1, Last>(value, function);
  }
  function(std::integral_constant<int, First>{});
}

}  // namespace karyon::detail
