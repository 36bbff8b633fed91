#pragma once

#include "backend/device_limits.hpp"
#include "conv2d/kernels.hpp"
#include "conv2d/packing.hpp"

namespace karyon::detail::conv2d_kernels {

enum class Kernel { plain, blas, host_vectors, device_scratch, device_registers, device_product };

struct Choice {
  Kernel kernel;
  Strip strip = {};  ///< for device_scratch
};

/// Chooses the method, for a layer that is checked.
Packing choose_packing(const Conv2dLayer& layer, const Machine& machine);

template <class T>
Choice choose_kernel(const Convolution<T>& problem, Conv2dMethod method, const Machine& machine);

}  // namespace karyon::detail::conv2d_kernels
