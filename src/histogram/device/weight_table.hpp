// Sums of weights and of their squares in scratch, in fixed point.
#pragma once

#include "histogram/device/batch.hpp"
#include "histogram/device/fixed_point.hpp"
#include "histogram/device/window.hpp"

namespace karyon::detail::histogram_kernels {

template <class Real>
class WeightTable {
  using Fixed = FixedPoint<Real>;
  static constexpr int sum_words = Fixed::sum_words;

 public:
  using Weight = Real;
  /// An odd number, so that neighbouring slots begin in different banks.
  static constexpr int slot_words = sum_words + Fixed::square_words;

  KOKKOS_FORCEINLINE_FUNCTION WeightTable(std::uint32_t* scratch, const Coverage& coverage,
                                          int window, Cell slots, const Totals& totals, bool exact)
      : words_(scratch),
        window_(coverage, window, slots, totals.kept),
        lowest_(coverage.lowest_exponent),
        totals_(totals),
        exact_(exact) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int rank, int threads) const {
    for (Cell i = rank; i < (window_.slots() + TableTeams::slot_block) * slot_words; i += threads)
      words_[i] = 0;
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
      add_to_totals(picked(cells, k), weight, rounded_product(weight, weight));
    });

    // A sum's top word is taken out when it is half full, before all threads' batches could fill
    // it.
    std::uint32_t half_full = 0;
    std::uint32_t carries = 0;
    const auto add_to_slot = [&](int k, const Fixed& terms) {
      std::uint32_t* const slot = words_ + slots[k] * slot_words;
      half_full |= static_cast<std::uint32_t>(terms.sum.add_to_scratch(slot)) + (1U << 30);
      carries += static_cast<std::uint32_t>(terms.square.add_to_scratch(slot + sum_words) >> 32)
                 << k;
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
        if (!exact_ && k > 0) continue;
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
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell exponents_up(Real weight) const {
    const auto exponent = static_cast<int>(same_bits<typename Fixed::Bits>(weight) << 1 >>
                                           (Fixed::fraction_bits + 1));
    return weight == 0 ? 0 : exponent - lowest_;
  }

  /// Finds each sample's slot, and its weight in the units of that. Returns a bit for each weight
  /// that no band holds, and that this team must add to the totals.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t place(int rank, const Cell (&cells)[Size],
                                                  const Real (&weights)[Size], Cell* slots,
                                                  Real* units) const {
    Cell farthest = 0;
    KARYON_UNROLL
    for (const Real weight : weights) farthest = larger(farthest, exponents_up(weight));
    std::uint32_t beyond = 0;
    if (farthest < band_exponents) {
      KARYON_UNROLL
      for (int k = 0; k < Size; ++k) {
        const Cell slot = window_.slot_of((cells[k] - window_.first) * window_.bands, rank);
        slots[k] = window_.holds(cells[k]) ? slot : window_.spare_slot(rank);
        units[k] = Fixed::in_units(weights[k], lowest_);
      }
      return beyond;
    }
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      const Cell band = exponents_up(weights[k]) / band_exponents;
      const bool in_a_band = band < static_cast<Cell>(window_.bands);
      const Cell slot = window_.slot_of((cells[k] - window_.first) * window_.bands + band, rank);
      slots[k] = in_a_band & window_.holds(cells[k]) ? slot : window_.spare_slot(rank);
      units[k] = Fixed::in_units(in_a_band ? weights[k] : 0, lowest_of(in_a_band ? band : 0));
      if (!in_a_band & (cells[k] < window_.spills_below)) beyond |= 1U << k;
    }
    return beyond;
  }

  /// Moves the top word of a slot's sum to the totals, and the carry from its squares.
  KOKKOS_FORCEINLINE_FUNCTION void relieve(Cell slot, bool carries) const {
    const auto top =
        static_cast<std::int32_t>(scratch_take(words_ + slot * slot_words + sum_words - 1));
    if (slot >= window_.slots()) return;
    const Cell entry = Window::shuffled(slot / window_.copies);
    const int lowest = lowest_of(entry % window_.bands);
    add_to_totals(window_.first + entry / window_.bands,
                  top * Fixed::unit(0, lowest, sum_words - 1),
                  carries ? Fixed::unit(1, lowest, Fixed::square_words) : 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_totals(Cell cell, double sum, double squares) const {
    if (!exact_) {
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
  bool exact_;
};

}  // namespace karyon::detail::histogram_kernels
