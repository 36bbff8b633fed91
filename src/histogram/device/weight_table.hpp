// Sums of weights and of their squares in scratch. Scratch has fast atomics only for 32-bit
// integers, so the sums are in fixed point, with room for every bit of every weight in their band.
// So they are exact, and do not depend on their order.
#pragma once

#include "histogram/device/batch.hpp"
#include "histogram/device/window.hpp"

namespace karyon::detail::histogram_kernels {

/// An integer of 128 bits, in two's complement.
struct Wide {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  KOKKOS_FORCEINLINE_FUNCTION static Wide shifted(std::int64_t value, int bits) {
    return {static_cast<std::uint64_t>(value) << bits,
            static_cast<std::uint64_t>(value >> 1 >> (63 - bits))};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(Wide other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t word(int k) const {
    return static_cast<std::uint32_t>((k < 2 ? low : high) >> k % 2 * 32);
  }
};

template <class Real>
class WeightTable {
  using Bits = typename Format<Real>::Bits;
  static constexpr bool floats = sizeof(Real) == 4;
  static constexpr int fraction_bits = Format<Real>::fraction_bits;
  static constexpr int bias = floats ? 127 : 1023;
  static constexpr int sum_words = floats ? 2 : 3;
  static constexpr int square_words = sum_words + 1;

 public:
  using Weight = Real;
  /// An odd number, so that neighbouring slots begin in different banks.
  static constexpr int slot_words = sum_words + square_words;

  KOKKOS_FORCEINLINE_FUNCTION WeightTable(std::uint32_t* scratch, const Window& window,
                                          const Coverage& coverage, const Totals& totals,
                                          bool exact)
      : words_(scratch),
        window_(window),
        lowest_(coverage.lowest_exponent),
        totals_(totals),
        exact_(exact) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int rank, int threads) const {
    for (Cell i = rank; i < window_.slots() * slot_words; i += threads) words_[i] = 0;
  }

  /// Neighbours in one cell are added together, which spares sorted samples from taking turns.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add(int rank, const Cell (&cells)[Size],
                                       const Real (&weights)[Size]) const {
    static_assert(Size <= 8);
    std::uint32_t unsettled = 0;  // four bits for each sample
    Cell entries[Size + 1];
    entries[Size] = no_cell;
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      const Cell band = band_of(weights[k]);
      const bool in_a_band = band < static_cast<Cell>(window_.bands);
      entries[k] = in_a_band && window_.holds(cells[k])
                       ? (cells[k] - window_.first) * window_.bands + band
                       : no_cell;
      if (weights[k] != 0 && window_.spills(cells[k], in_a_band)) unsettled |= spills << 4 * k;
    }
    Wide sum;
    Wide squares;
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      if (entries[k] == no_cell) continue;
      add_terms(weights[k], sum, squares);
      if (entries[k + 1] == entries[k]) continue;
      unsettled |=
          add_to_slot(words_ + window_.slot_of(entries[k], rank) * slot_words, sum, squares)
          << 4 * k;
      sum = squares = {};
    }
    KARYON_NO_UNROLL
    while (unsettled != 0) {
      const int k = Kokkos::Experimental::countr_zero_builtin(unsettled) / 4;
      settle(picked(cells, k), picked(weights, k), unsettled >> 4 * k & 15);
      unsettled &= ~(15U << 4 * k);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(int rank, int threads) const {
    KARYON_NO_UNROLL
    for (Cell entry = rank; entry < window_.cells * window_.bands; entry += threads) {
      const Cell cell = window_.first + entry / window_.bands;
      const auto band = static_cast<int>(entry % window_.bands);
      KARYON_NO_UNROLL
      for (int plane = 0; plane < 2; ++plane) {
        const int words = plane == 0 ? sum_words : square_words;
        double rounded_sum = 0;
        KARYON_NO_UNROLL
        for (int k = words - 1; k >= 0; --k) {
          std::int64_t digit = 0;
          for (int copy = 0; copy < window_.copies; ++copy) {
            const std::uint32_t word =
                words_[window_.slot_of(entry, rank + copy) * slot_words + plane * sum_words + k];
            digit +=
                plane == 0 && k == words - 1 ? std::int64_t{static_cast<std::int32_t>(word)} : word;
          }
          rounded_sum += static_cast<double>(digit) * unit(plane, band, k);
          if (!exact_ && k > 0) continue;
          add_to_totals(plane, cell, rounded_sum);
          rounded_sum = 0;
        }
      }
    }
  }

 private:
  enum Unsettled : std::uint32_t { sum_rose = 1, sum_fell = 2, squares_rose = 4, spills = 8 };

  KOKKOS_FORCEINLINE_FUNCTION static int exponent_of(Real weight) {
    return static_cast<int>((same_bits<Bits>(weight) & Format<Real>::magnitude) >> fraction_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t digits_of(Real number) {
    return (same_bits<Bits>(number) & (Format<Real>::least_normal - 1)) |
           Format<Real>::least_normal;
  }

  /// Past all bands for a weight below them.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell band_of(Real weight) const {
    return static_cast<Cell>(exponent_of(weight) - lowest_) / band_exponents;
  }

  /// What a 1 in word k is worth. A float's square has all its bits, and a double's is rounded.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double unit(int plane, int band, int k) const {
    const int base = lowest_ + band * band_exponents - bias;
    const int power =
        plane == 0 ? base - fraction_bits : 2 * base - (floats ? 2 : 1) * fraction_bits;
    return same_bits<double>(static_cast<std::uint64_t>(power + 32 * k + 1023) << 52);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_terms(Real weight, Wide& sum, Wide& squares) const {
    const int base = lowest_ + static_cast<int>(band_of(weight)) * band_exponents;
    const int shift = exponent_of(weight) - base;
    const std::int64_t digits = digits_of(weight);
    sum += Wide::shifted(weight < 0 ? -digits : digits, shift);
    if constexpr (floats) {
      squares += Wide::shifted(digits * digits, 2 * shift);
    } else {
      const double square = rounded_product(weight, weight);
      squares += Wide::shifted(digits_of(square), exponent_of(square) + bias - 2 * base);
    }
  }

  /// Returns the top word as it was, and what was added to it.
  template <int Words>
  KOKKOS_FORCEINLINE_FUNCTION static Packet<std::uint32_t, 2> add_words(std::uint32_t* words,
                                                                        Wide addend) {
    std::uint64_t carry = 0;
    KARYON_UNROLL
    for (int k = 0; k < Words - 1; ++k) {
      carry += addend.word(k);
      carry = (carry + scratch_add(words + k, static_cast<std::uint32_t>(carry))) >> 32;
    }
    const std::uint32_t top = addend.word(Words - 1) + static_cast<std::uint32_t>(carry);
    return {{scratch_add(words + Words - 1, top), top}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t add_to_slot(std::uint32_t* slot, Wide sum,
                                                               Wide squares) {
    const auto [sum_before, sum_added] = add_words<sum_words>(slot, sum).value;
    const auto [before, added] = add_words<square_words>(slot + sum_words, squares).value;
    const std::uint32_t sum_after = sum_before + sum_added;
    const std::uint32_t overflows = ((sum_before ^ sum_after) & (sum_added ^ sum_after)) >> 31;
    return overflows << (sum_added >> 31) | (before + added < before ? squares_rose : 0U);
  }

  KOKKOS_FORCEINLINE_FUNCTION void settle(Cell cell, Real weight, std::uint32_t code) const {
    double sum = weight;
    double square = rounded_product(sum, sum);
    if (code != spills) {
      const auto band = static_cast<int>(band_of(weight));
      sum = (code & sum_rose) != 0   ? unit(0, band, sum_words)
            : (code & sum_fell) != 0 ? -unit(0, band, sum_words)
                                     : 0;
      square = (code & squares_rose) != 0 ? unit(1, band, square_words) : 0;
    }
    KARYON_NO_UNROLL
    for (int plane = 0; plane < 2; ++plane) add_to_totals(plane, cell, plane == 0 ? sum : square);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_totals(int plane, Cell cell, double term) const {
    if (term == 0) return;
    if (exact_) return ExactWeighing::plane(totals_, plane, cell).add<true>(term);
    add_to<true>(totals_.shown(plane, cell), term);
  }

  std::uint32_t* words_;
  Window window_;
  int lowest_;
  const Totals& totals_;
  bool exact_;
};

}  // namespace karyon::detail::histogram_kernels
