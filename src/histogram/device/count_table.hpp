// Counts in scratch. Where there is no room for a word each, they take half of one, and a count
// that runs over carries to the totals.
#pragma once

#include "histogram/device/batch.hpp"
#include "histogram/device/window.hpp"

namespace karyon::detail::histogram_kernels {

class CountTable {
 public:
  using Weight = void;

  KOKKOS_FORCEINLINE_FUNCTION CountTable(std::uint32_t* scratch, const Coverage& coverage,
                                         int window, Cell slots, const Totals& totals,
                                         const Spilling& /*spilling*/)
      : words_(scratch),
        window_(coverage, window, 0, totals.kept),
        halved_(2 * (window_.cells + 1) > slots),
        totals_(totals) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int rank, int threads) const {
    const Cell words = halved_ ? window_.entries / 2 : window_.cells + 1;
    for (Cell i = rank; i < words; i += threads) words_[i] = 0;
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add(int rank, const Cell (&cells)[Size]) const {
    if (halved_) {
      add_to_halves(rank, cells);
    } else {
      KARYON_UNROLL
      for (const Cell cell : cells)
        scratch_add(words_ + smaller(cell - window_.first, window_.cells), 1);
    }
    Cell highest = 0;
    KARYON_UNROLL
    for (const Cell cell : cells) highest = larger(highest, cell);
    if (highest >= totals_.cell_count || !totals_.evenly_spaced) {
      for_each_bit(window_.spills(cells),
                   [&](int k) { add_to<true>(totals_.count(0, picked(cells, k)), 1); });
    } else if (window_.spills_below > 0 && window_.covered_cells < totals_.kept) {
      auto* const counts = static_cast<std::uint64_t*>(totals_.cells[0]);
      KARYON_UNROLL
      for (const Cell cell : cells)
        increment_if(cell - window_.covered_first >= window_.covered_cells,
                     counts + cell * totals_.stride[2]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(int rank, int threads) const {
    for (Cell slot = rank; slot < window_.cells; slot += threads) {
      const std::uint32_t count =
          halved_ ? (words_[slot / 2] >> slot % 2 * 16) % half : words_[slot];
      if (count != 0) add_to_total(slot, count);
    }
  }

 private:
  static constexpr std::uint32_t half = 1 << 16;

  KOKKOS_FORCEINLINE_FUNCTION void add_to_total(Cell slot, std::uint64_t count) const {
    if (slot < window_.cells) add_to<true>(totals_.count(0, window_.first + slot), count);
  }

  /// A batch in one cell is added at once, which spares sorted samples from taking turns.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_halves(int rank, const Cell (&cells)[Size]) const {
    const auto slot_of = [&](Cell cell) {
      return smaller(cell - window_.first, window_.spare_entry(rank));
    };
    const auto add_count = [&](Cell cell, std::uint32_t count) {
      const Cell slot = slot_of(cell);
      return scratch_add(words_ + slot / 2, slot % 2 * (half - 1) * count + count);
    };
    std::uint32_t before[Size] = {};
    std::uint32_t seen = 0;
    const std::uint32_t count = all_equal(cells) ? Size : 1;
    if (count == Size) {
      seen = before[0] = add_count(cells[0], Size);
    } else {
      KARYON_UNROLL
      for (int k = 0; k < Size; ++k) seen |= before[k] = add_count(cells[k], 1);
    }
    std::uint32_t carries = 0;
    if ((seen & 0x80008000) != 0) {
      KARYON_UNROLL
      for (int k = 0; k < Size; ++k) {
        if ((before[k] >> slot_of(cells[k]) % 2 * 16) % half + count >= half) carries |= 1U << k;
      }
    }
    for_each_bit(carries, [&](int k) {
      const Cell slot = slot_of(picked(cells, k));
      add_to_total(slot, half);
      // The carry of a low half has also landed in the high half, and may have run through it.
      if (slot % 2 == 0)
        add_to_total(slot + 1, std::uint64_t{picked(before, k) / half == half - 1 ? half : 0} - 1);
    });
  }

  std::uint32_t* words_;
  Window window_;
  bool halved_;
  const Totals& totals_;
};

}  // namespace karyon::detail::histogram_kernels
