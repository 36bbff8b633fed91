// The scratch of the kernel for one column, by which the dispatch knows what that kernel can take.
#pragma once

#include "backend/scratch.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

/// Bytes are counted by value, and only the 256 values are binned.
inline Cell column_counters(const Column& samples, Cell cells) {
  return samples.element_bytes() == 1 ? 256 : cells;
}

struct ColumnScratch {
  double* edges;
  std::uint32_t* guide;
  std::uint32_t* counters;  ///< and a spare one for what is dropped

  KOKKOS_FORCEINLINE_FUNCTION ColumnScratch(ScratchArena& arena, const Binning& axis, bool guided,
                                            Cell cells)
      : edges(arena.take<double>(guided ? axis.bins : 0)),
        guide(arena.take<std::uint32_t>(guided ? axis.guide_size : 0)),
        counters(arena.take<std::uint32_t>(static_cast<int>(cells + 1))) {}
};

}  // namespace karyon::detail::histogram_kernels
