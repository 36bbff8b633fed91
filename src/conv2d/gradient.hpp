// The filter gradient. The places of the output are cut into parts that follow from the shapes.
// Each part's sums are taken in a fixed order, and so is their total.
#pragma once

#include <span>

#include "backend/device_limits.hpp"
#include "conv2d/problem.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

/// `filter` is (group, k, c, t, r, s).
template <class T>
void find_filter_gradient(Executor exec, const Images<T>& forward, const Strided<T, 6>& filter);

/// Any shape on any back end: one thread for each sum.
template <class T>
void correlate_directly(Executor exec, const Gradient<T>& problem);

/// It takes as many threads as the workspace of convolve_in_vectors serves, at most.
template <class T>
void correlate_in_vectors(Executor exec, const Gradient<T>& problem, std::span<T> workspace);

/// In cycles, roughly.
template <class T>
double cost_of_gradient_in_vectors(const Gradient<T>& problem);

/// What a GPU kernel would take. There are no parts if the problem is too large for its ints.
struct GradientEffort {
  Index parts = 0;  ///< that fill the GPU
  double instructions = unfit;
};

/// For few channels or filters.
template <class T>
void correlate_in_registers(Executor exec, const Gradient<T>& problem);
template <class T>
GradientEffort effort_in_registers(const Gradient<T>& problem, const DeviceLimits& limits);

/// For many. A team takes so many terms and filters.
inline constexpr int gradient_tile_side = 64;

template <class T>
void correlate_by_product(Executor exec, const Gradient<T>& problem);
template <class T>
GradientEffort effort_by_product(const Gradient<T>& problem, const DeviceLimits& limits);

/// filter = alpha (the total of the parts) + beta filter. It spoils the sums.
template <class T>
void add_parts(Executor exec, const Gradient<T>& problem, const Strided<T, 6>& filter);

}  // namespace karyon::detail::conv2d_kernels
