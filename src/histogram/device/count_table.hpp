// Counts in scratch, at half a word each. One that runs over carries to the totals.
#pragma once

#include "histogram/device/batch.hpp"
#include "histogram/device/window.hpp"

namespace karyon::detail::histogram_kernels {

class CountTable {
 public:
  using Weight = void;

  KOKKOS_FORCEINLINE_FUNCTION CountTable(std::uint32_t* scratch, const Window& window,
                                         const Coverage& /*coverage*/, const Totals& totals,
                                         bool /*exact*/)
      : words_(scratch), window_(window), totals_(totals) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int rank, int threads) const {
    for (Cell i = rank; i < window_.slots() / 2; i += threads) words_[i] = 0;
  }

  /// Neighbours in one cell are added together, which spares sorted samples from taking turns.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add(int rank, const Cell (&cells)[Size]) const {
    static_assert(Size <= 8);
    std::uint32_t unsettled = 0;  // four bits for each sample: a count that spills, or carries
    std::uint32_t run = 0;
    KARYON_UNROLL
    for (int k = 0; k < Size; ++k) {
      ++run;
      if (k + 1 < Size && cells[k + 1] == cells[k]) continue;
      if (window_.holds(cells[k])) {
        const Cell slot = window_.slot_of(cells[k] - window_.first, rank);
        const int shift = slot % 2 * 16;
        const std::uint32_t before = scratch_add(words_ + slot / 2, run << shift) >> shift;
        if (before % half + run >= half)
          unsettled |= (before / half == half - 1 ? both_halves : 1) << 4 * k;
      } else if (window_.spills(cells[k])) {
        unsettled |= run << 4 * k;
      }
      run = 0;
    }
    KARYON_NO_UNROLL
    while (unsettled != 0) {
      const int k = Kokkos::Experimental::countr_zero_builtin(unsettled) / 4;
      settle(rank, picked(cells, k), unsettled >> 4 * k & 15);
      unsettled &= ~(15U << 4 * k);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(int rank, int threads) const {
    for (Cell entry = rank; entry < window_.cells; entry += threads) {
      std::uint32_t count = 0;
      for (int copy = 0; copy < window_.copies; ++copy) {
        const Cell slot = window_.slot_of(entry, rank + copy);
        count += (words_[slot / 2] >> slot % 2 * 16) % half;
      }
      if (count != 0) add_to<true>(totals_.count(0, window_.first + entry), count);
    }
  }

 private:
  static constexpr std::uint32_t half = 1 << 16;
  static constexpr std::uint32_t both_halves = 2;

  KOKKOS_FORCEINLINE_FUNCTION void settle(int rank, Cell cell, std::uint32_t code) const {
    const bool carries = window_.holds(cell);
    add_to<true>(totals_.count(0, cell), carries ? half : code);
    if (!carries) return;
    // The carry of a low half has also landed in the high half, which is another count's.
    const Cell slot = window_.slot_of(cell - window_.first, rank);
    const Cell other = Window::shuffled((slot + 1) / window_.copies);
    if (slot % 2 == 0 && other < window_.cells)
      add_to<true>(totals_.count(0, window_.first + other),
                   std::uint64_t{code == both_halves ? half : 0} - 1);
  }

  std::uint32_t* words_;
  Window window_;
  const Totals& totals_;
};

}  // namespace karyon::detail::histogram_kernels
