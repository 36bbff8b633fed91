// Sums of weights and of their squares in scratch, in fixed point.
#pragma once

#include "histogram/device/batch.hpp"
#include "histogram/device/fixed_point.hpp"
#include "histogram/device/window.hpp"

namespace karyon::detail::histogram_kernels {

template <class Real>
class WeightTable {
  using Fixed = FixedPoint<Real>;
  using Bits = typename Fixed::Bits;
  static constexpr int sum_words = Fixed::sum_words;

 public:
  using Weight = Real;
  static constexpr int slot_words = TableTeams::slot_words(sizeof(Real));
  static_assert(slot_words == sum_words + Fixed::square_words);

  KOKKOS_FORCEINLINE_FUNCTION WeightTable(std::uint32_t* scratch, const Coverage& coverage,
                                          int window, Cell slots, const Totals& totals,
                                          const Spilling& spilling)
      : words_(scratch),
        window_(coverage, window, slots, totals.kept),
        lowest_(coverage.lowest_exponent),
        totals_(totals),
        spilling_(spilling) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int rank, int threads) const {
    for (Cell i = rank; i < window_.slots() * slot_words; i += threads) words_[i] = 0;
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add(int rank, const Cell (&cells)[Size],
                                       const Real (&weights)[Size]) const {
    static_assert(Size <= 8);
    Cell slots[Size];
    Real units[Size];
    const std::uint32_t beyond = place(rank, cells, weights, slots, units);
    for_each_bit(beyond | window_.spills(cells), [&](int k) {
      const double weight = picked(weights, k);
      spill(picked(cells, k), weight, rounded_product(weight, weight));
    });

    // A sum's top word is taken out when it is half full, before all threads' batches could fill
    // it.
    std::uint32_t half_full = 0;
    std::uint32_t carries = 0;
    const auto add_to_slot = [&](int k, Fixed terms) {
      std::uint32_t* const slot = words_ + slots[k] * slot_words;
      half_full |= terms.sum.add_to_scratch(slot) + (1U << 30);
      const std::uint32_t before = terms.square.add_to_scratch(slot + sum_words);
      if (before + terms.square.word[sum_words] < before) carries |= 1U << k;
    };
    if (all_equal(slots)) {  // which spares sorted samples from taking turns
      Fixed terms = Fixed::of(units[0]);
      KARYON_UNROLL
      for (int k = 1; k < Size; ++k) terms += Fixed::of(units[k]);
      add_to_slot(0, terms);
    } else {
      KARYON_UNROLL
      for (int k = 0; k < Size; ++k) add_to_slot(k, Fixed::of(units[k]));
    }
    for_each_bit(half_full >> 31 != 0 ? (1U << Size) - 1 : carries,
                 [&](int k) { relieve(picked(slots, k), (carries >> k & 1) != 0); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(int rank, int threads) const {
    KARYON_NO_UNROLL
    for (Cell entry = rank; entry < window_.cells * window_.bands; entry += threads) {
      const int lowest = lowest_of(entry % window_.bands);
      double sum = 0;
      double squares = 0;
      KARYON_NO_UNROLL
      for (int k = sum_words; k >= 0; --k) {
        std::int64_t sum_digit = 0;
        std::int64_t square_digit = 0;
        KARYON_NO_UNROLL
        for (int copy = 0; copy < window_.copies; ++copy) {
          const std::uint32_t* const slot =
              words_ + window_.slot_of(entry, rank + copy) * slot_words;
          if (k < sum_words)
            sum_digit +=
                k + 1 == sum_words ? std::int64_t{static_cast<std::int32_t>(slot[k])} : slot[k];
          square_digit += slot[sum_words + k];
        }
        sum += static_cast<double>(sum_digit) * Fixed::unit(0, lowest, k);
        squares += static_cast<double>(square_digit) * Fixed::unit(1, lowest, k);
        if (!spilling_.exact && k > 0) continue;
        add_to_totals(window_.first + entry / window_.bands, sum, squares);
        sum = squares = 0;
      }
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lowest_of(Cell band) const {
    return lowest_ + static_cast<int>(band) * band_exponents;
  }

  /// Past all bands for a weight below them.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell band_of(Real weight) const {
    const auto exponent =
        static_cast<int>(same_bits<Bits>(weight) << 1 >> (Fixed::fraction_bits + 1));
    return weight == 0 ? 0 : static_cast<Cell>(exponent - lowest_) / band_exponents;
  }

  /// Whether every weight is in the first band, or 0.
  template <int Size>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool in_first_band(const Real (&weights)[Size]) const {
    Bits least = ~Bits{0};
    Bits greatest = 0;
    KARYON_UNROLL
    for (const Real weight : weights) {
      const Bits magnitude = 2 * same_bits<Bits>(weight);
      least = smaller<Bits>(least, magnitude - 1);
      greatest = larger(greatest, magnitude);
    }
    constexpr Bits per_exponent = 2 * Format<Real>::least_normal;
    return (least >= lowest_ * per_exponent - 1) &
           (greatest < (lowest_ + band_exponents) * per_exponent);
  }

  /// Finds each sample's slot, and its weight in the units of that. Returns a bit for each weight
  /// that no band holds, and that this team must add to the totals.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t place(int rank, const Cell (&cells)[Size],
                                                  const Real (&weights)[Size], Cell* slots,
                                                  Real* units) const {
    std::uint32_t beyond = 0;
    const Cell spare = window_.spare_entry(rank);
    if (window_.bands == 1 && in_first_band(weights)) {
      KARYON_UNROLL
      for (int k = 0; k < Size; ++k) {
        slots[k] = window_.slot_of(smaller(cells[k] - window_.first, spare), rank);
        units[k] = weights[k] * Fixed::scale(lowest_);
      }
      return beyond;
    }
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      const Cell band = band_of(weights[k]);
      const bool in_a_band = band < static_cast<Cell>(window_.bands);
      const Cell own = cells[k] - window_.first;
      slots[k] = window_.slot_of(
          (in_a_band & (own < window_.cells)) ? own * window_.bands + band : spare, rank);
      units[k] = in_a_band ? weights[k] * Fixed::scale(lowest_of(band)) : 0;
      if (!in_a_band & (cells[k] < window_.spills_below)) beyond |= 1U << k;
    }
    return beyond;
  }

  KOKKOS_FORCEINLINE_FUNCTION void spill(Cell cell, double weight, double square) const {
    if (spilling_.copies == nullptr) return add_to_totals(cell, weight, square);
    double* const sums =
        spilling_.copies + 2 * (block_number() % Spilling::copy_count * totals_.kept + cell);
    add_to<true>(sums[0], weight);
    add_to<true>(sums[1], square);
  }

  /// Moves the top word of a slot's sum to the totals, and the carry from its squares.
  KOKKOS_FORCEINLINE_FUNCTION void relieve(Cell slot, bool carries) const {
    const auto top =
        static_cast<std::int32_t>(scratch_take(words_ + slot * slot_words + sum_words - 1));
    const Cell entry = Window::shuffled(slot / window_.copies);
    if (entry >= window_.cells * window_.bands) return;
    const int lowest = lowest_of(entry % window_.bands);
    add_to_totals(window_.first + entry / window_.bands,
                  top * Fixed::unit(0, lowest, sum_words - 1),
                  carries ? Fixed::unit(1, lowest, Fixed::square_words) : 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_totals(Cell cell, double sum, double squares) const {
    if (!spilling_.exact) {
      if (sum != 0 || squares != 0) Weighing::add<true>(totals_, 0, cell, {sum, squares});
      return;
    }
    KARYON_NO_UNROLL
    for (int plane = 0; plane < 2; ++plane)
      ExactWeighing::plane(totals_, plane, cell).add<true>(plane == 0 ? sum : squares);
  }

  std::uint32_t* words_;
  Window window_;
  int lowest_;
  const Totals& totals_;
  const Spilling& spilling_;
};

}  // namespace karyon::detail::histogram_kernels
