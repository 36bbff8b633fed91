// A weight and its square as integers of a few 32-bit words, for which scratch has fast atomics.
// There is room for every bit of every weight in a band, so their sums are exact and keep no order.
#pragma once

#include "backend/teams.hpp"
#include "backend/words.hpp"
#include "histogram/coverage.hpp"

namespace karyon::detail::histogram_kernels {

/// In two's complement, with the lowest word first.
template <int Count>
struct LongInteger {
  std::uint32_t word[Count];

  /// For 0 <= bits < 64.
  KOKKOS_FORCEINLINE_FUNCTION static LongInteger shifted(std::int64_t value, int bits) {
    const std::uint64_t halves[] = {static_cast<std::uint64_t>(value) << bits,
                                    static_cast<std::uint64_t>(value >> 1 >> (63 - bits))};
    LongInteger result;
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k)
      result.word[k] = static_cast<std::uint32_t>(halves[k / 2] >> k % 2 * 32);
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const LongInteger& other) {
    std::uint64_t carry = 0;
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) {
      carry = (carry >> 32) + word[k] + other.word[k];
      word[k] = static_cast<std::uint32_t>(carry);
    }
  }

  /// Adds to a number in scratch, and keeps in its own top word what it adds to that number's.
  /// Returns what that was.
  template <int From = 0>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t add_to_scratch(std::uint32_t* words) {
    const std::uint32_t before = scratch_add(words + From, word[From]);
    if constexpr (From + 1 < Count) {
      add_carry_of<Count - From - 1>(before, word[From], word + From + 1);
      return add_to_scratch<From + 1>(words);
    } else {
      return before;
    }
  }
};

template <class Real>
struct FixedPoint {
  using Bits = typename Format<Real>::Bits;
  static constexpr bool floats = sizeof(Real) == 4;
  static constexpr int fraction_bits = Format<Real>::fraction_bits;
  static constexpr int bias = floats ? 127 : 1023;
  static constexpr int sum_words = floats ? 2 : 3;
  static constexpr int square_words = sum_words + 1;

  LongInteger<sum_words> sum;
  LongInteger<square_words> square;

  /// What a 1 in word k is worth, in a band that begins at the stored exponent `lowest`. A float's
  /// square has all its bits, and a double's is rounded.
  KOKKOS_FORCEINLINE_FUNCTION static double unit(int plane, int lowest, int k) {
    const int base = lowest - bias;
    const int power =
        plane == 0 ? base - fraction_bits : 2 * base - (floats ? 2 : 1) * fraction_bits;
    return same_bits<double>(static_cast<std::uint64_t>(power + 32 * k + 1023) << 52);
  }

  /// What makes a weight of that band a whole number of its units.
  KOKKOS_FORCEINLINE_FUNCTION static Real scale(int lowest) {
    return same_bits<Real>(
        static_cast<Bits>(static_cast<Bits>(2 * bias + fraction_bits - lowest) << fraction_bits));
  }

  KOKKOS_FORCEINLINE_FUNCTION static FixedPoint of(Real units) {
    if constexpr (floats) {
      const auto whole = static_cast<std::int64_t>(units);
      const auto low = static_cast<std::int32_t>(whole);
      const auto high = static_cast<std::int32_t>(whole >> 32) - (low >> 31);
      const std::int64_t bottom = wide_multiply_add(low, low, 0);
      const std::int64_t middle =
          wide_multiply_add(2 * high, low, static_cast<std::uint32_t>(bottom >> 32));
      const auto word = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
      return {{{word(whole), word(whole >> 32)}},
              {{word(bottom), word(middle), word(middle >> 32) + high * high}}};
    } else {
      const auto shift_of = [](double x) {
        return static_cast<int>(same_bits<Bits>(x) << 1 >> 53) - bias;
      };
      const auto digits_of = [&](double x) {
        const Bits fraction = same_bits<Bits>(x) % Format<Real>::least_normal;
        return static_cast<std::int64_t>(units == 0 ? 0 : fraction + Format<Real>::least_normal);
      };
      const double squared = rounded_product(units, units);
      return {LongInteger<sum_words>::shifted(units < 0 ? -digits_of(units) : digits_of(units),
                                              (shift_of(units) - fraction_bits) & 31),
              LongInteger<square_words>::shifted(digits_of(squared),
                                                 (shift_of(squared) - 2 * fraction_bits) & 63)};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const FixedPoint& other) {
    sum += other.sum;
    square += other.square;
  }
};

}  // namespace karyon::detail::histogram_kernels
