#pragma once

#include <Kokkos_Macros.hpp>
#ifdef KARYON_CHECK_BOUNDS
#include <Kokkos_Abort.hpp>
#endif

#include <cstdint>

namespace karyon::detail {

using Index = std::int64_t;

/// What every View is normalised to before it reaches a kernel. It indexes in 64 bits under every
/// Kokkos version, and names no memory space.
template <class T, int Rank>
struct Strided {
  T* data;
  Index extent[Rank];
  Index stride[Rank];

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Indices... indices) const {
    static_assert(sizeof...(indices) == Rank);
#ifdef KARYON_CHECK_BOUNDS
    if (!holds({static_cast<Index>(indices)...}))
      Kokkos::abort("karyon: an index is out of bounds");
#endif
    Index offset = 0;
    int axis = 0;
    ((offset += static_cast<Index>(indices) * stride[axis++]), ...);
    return data[offset];
  }

  /// An axis whose stride is 0 repeats its one element without end.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool holds(const Index (&indices)[Rank]) const {
    for (int axis = 0; axis < Rank; ++axis) {
      if (stride[axis] != 0 && (indices[axis] < 0 || indices[axis] >= extent[axis])) return false;
    }
    return true;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index size() const {
    Index product = 1;
    for (int axis = 0; axis < Rank; ++axis) product *= extent[axis];
    return product;
  }
};

}  // namespace karyon::detail
