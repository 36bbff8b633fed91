// A sum of doubles with no rounding: an integer, in units of the least subnormal number.
#pragma once

#include <Kokkos_Atomic.hpp>
#include <karyon/detail/ieee.hpp>
#include <karyon/detail/strided.hpp>

namespace karyon::detail {

/// Refers to `words` words that lie `pitch` apart, and are all 0 at first. The limbs are signed, so
/// that a carry seldom travels far, and a sum has only one form. The last word has the flags.
struct ExactSum {
  static constexpr int limbs = 34;  ///< the 2098 bits of all doubles, and room for 2^64 terms
  static constexpr int words = limbs + 1;
  // So far apart that ranks can add up their flags.
  static constexpr std::uint64_t saw_nan = 1;
  static constexpr std::uint64_t saw_plus_infinity = saw_nan << 21;
  static constexpr std::uint64_t saw_minus_infinity = saw_nan << 42;

  std::uint64_t* first;
  Index pitch;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t& word(int k) const {
    return first[k * pitch];
  }

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION void add(double term) const {
    using Double = Format<double>;
    const std::uint64_t bits = bits_of(term);
    const std::uint64_t magnitude = bits & Double::magnitude;
    if (magnitude >= Double::infinity) {
      const std::uint64_t infinity = bits == magnitude ? saw_plus_infinity : saw_minus_infinity;
      return add_word<Atomic>(limbs, magnitude == Double::infinity ? infinity : saw_nan);
    }
    const auto exponent = static_cast<int>(magnitude >> Double::fraction_bits);
    const unsigned place = exponent > 0 ? exponent - 1 : 0;
    const auto digits = static_cast<std::int64_t>(magnitude - place * Double::least_normal);
    const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63;
    const std::int64_t value = (digits ^ sign) - sign;
    const std::uint64_t low = static_cast<std::uint64_t>(value) << place % 64;
    const std::uint64_t high = (value >> 1 >> (63 - place % 64)) + (low >> 63);
    const auto k = static_cast<int>(place / 64);
    const std::uint64_t carry = add_to_limb<Atomic>(k + 1, high + add_to_limb<Atomic>(k, low));
    if (carry != 0 && k + 2 < limbs) add_word<Atomic>(k + 2, carry);
  }

  /// Adds word k of another sum.
  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION void add_word(int k, std::uint64_t value) const {
    if (k == limbs && value != 0) {
      if constexpr (Atomic) Kokkos::atomic_or(&word(k), value);
      if constexpr (!Atomic) word(k) |= value;
    }
    KARYON_NO_UNROLL
    for (; k < limbs; ++k) {
      if (value == 0) return;
      value = add_to_limb<Atomic>(k, value);
    }
  }

 private:
  /// Returns the carry: 1, 0 or -1.
  template <bool Atomic>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t add_to_limb(int k,
                                                                      std::uint64_t value) const {
    std::uint64_t before = 0;
    if constexpr (Atomic) {
      if (value == 0) return 0;
      before = Kokkos::atomic_fetch_add(&word(k), value);
    } else {
      before = word(k);
      word(k) = before + value;
    }
    const std::uint64_t after = before + value;
    return (((before ^ after) & (value ^ after)) >> 63) * (1 - 2 * (value >> 63));
  }
};

}  // namespace karyon::detail
