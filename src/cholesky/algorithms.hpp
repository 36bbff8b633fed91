#pragma once

#include "support/execution.hpp"

namespace karyon::detail::cholesky_kernels {

/// The arguments of cholesky_invert, checked.
template <class T>
struct Inversion {
  Strided<const T, 3> a;
  Strided<T, 3> inverse;
  Strided<int, 1> info;

  [[nodiscard]] KOKKOS_FUNCTION Index batch() const { return a.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION int order() const { return static_cast<int>(a.extent[1]); }
};

/// Orders up to this have unrolled code of their own. One more would not fit a GPU thread's
/// registers at a useful occupancy.
inline constexpr int max_unrolled_order = 10;

/// Any order on any back end: one thread for each matrix, working in the output.
template <class T>
void invert_in_output(Executor exec, const Inversion<T>& problem);

/// One GPU thread for each matrix, for orders 1 to max_unrolled_order.
template <class T>
void invert_in_registers(Executor exec, const Inversion<T>& problem);

/// One vector lane for each matrix, for orders 1 to max_lane_order.
inline constexpr int max_lane_order = 128;
template <class T>
void invert_in_lanes(Executor exec, const Inversion<T>& problem);

}  // namespace karyon::detail::cholesky_kernels
