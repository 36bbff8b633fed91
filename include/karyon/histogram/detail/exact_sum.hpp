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

  /// A signed integer. That of a double leaves room for the sum of 2^11.
  struct TwoWords {
    std::uint64_t low;
    std::uint64_t high;

    KOKKOS_FORCEINLINE_FUNCTION void operator+=(TwoWords other) {
      low += other.low;
      high += other.high + (low < other.low ? 1 : 0);
    }
  };

  /// A finite term, whose digits begin at a limb.
  struct Addend {
    std::uint64_t limb;
    TwoWords digits;
  };

  KOKKOS_FORCEINLINE_FUNCTION static Addend addend_of(double term) {
    const std::uint64_t bits = bits_of(term);
    const std::uint64_t magnitude = bits & Format<double>::magnitude;
    const std::uint64_t place = place_of(magnitude);
    const auto digits = static_cast<std::int64_t>(magnitude - place * Format<double>::least_normal);
    const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63;
    const std::int64_t value = (digits ^ sign) - sign;
    return {place / 64,
            {static_cast<std::uint64_t>(value) << place % 64,
             static_cast<std::uint64_t>(value >> 1 >> (63 - place % 64))}};
  }

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION void add(double term) const {
    using Double = Format<double>;
    const std::uint64_t bits = bits_of(term);
    const std::uint64_t magnitude = bits & Double::magnitude;
    if (magnitude < Double::infinity) return add<Atomic>(addend_of(term));
    const std::uint64_t infinity = bits == magnitude ? saw_plus_infinity : saw_minus_infinity;
    add_word<Atomic>(limbs, magnitude == Double::infinity ? infinity : saw_nan);
  }

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION void add(Addend term) const {
    const auto k = static_cast<int>(term.limb);
    const TwoWords digits = term.digits;
    // A signed limb carries as an unsigned one would that is 2^63 larger.
    const std::uint64_t raised = fetch_add<Atomic>(k, digits.low) ^ ~Format<double>::magnitude;
    const std::uint64_t high = digits.high + (raised + digits.low < digits.low ? 1 : 0);
    if (overflows(fetch_add<Atomic>(k + 1, high), high) && k + 2 < limbs) [[unlikely]]
      add_word<Atomic>(k + 2, sign_of(high));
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
      value = overflows(fetch_add<Atomic>(k, value), value) ? sign_of(value) : 0;
    }
  }

 private:
  /// Of a double's last digit.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t place_of(std::uint64_t magnitude) {
    const auto exponent = static_cast<unsigned>(magnitude >> Format<double>::fraction_bits);
    return exponent > 0 ? exponent - 1 : 0;
  }

  template <bool Atomic>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t fetch_add(int k,
                                                                    std::uint64_t value) const {
    if constexpr (Atomic) {
      return value == 0 ? 0 : Kokkos::atomic_fetch_add(&word(k), value);
    } else {
      const std::uint64_t before = word(k);
      word(k) = before + value;
      return before;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool overflows(std::uint64_t a, std::uint64_t b) {
    return ((a ^ (a + b)) & (b ^ (a + b))) >> 63 != 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t sign_of(std::uint64_t x) {
    return 1 - 2 * (x >> 63);
  }
};

}  // namespace karyon::detail
