#pragma once

#include "conv2d/field_matrix.hpp"
#include "conv2d/kernels.hpp"
#include "conv2d/packing.hpp"

namespace karyon::detail::conv2d_kernels {

enum class Kernel {
  plain,
  blas,
  host_vectors,
  host_across_fields,
  device_scratch,
  device_lines,
  device_registers,
  device_stencil,
  device_product,
  device_matrix
};

struct Choice {
  Kernel kernel;
  Strip strip = {};  ///< for device_scratch
  double cost = 0;   ///< on a GPU, in instructions
};

/// For a method that sums directly, or for one that leaves the choice.
Packing choose_packing(const FilterShape& shape, Conv2dMethod method, const Machine& machine);

template <class T>
Choice choose_kernel(const Convolution<T>& problem, Conv2dMethod method, const Machine& machine);

/// The channels of each of the ChannelParts that would be faster and fit in `room`, or 0.
template <class T>
Index choose_part_length(const Convolution<T>& problem, Conv2dMethod method, const Machine& machine,
                         Index room);

/// Of the kernel that a host would choose, roughly.
template <class T>
double host_cycles(const Convolution<T>& problem, int threads);

/// For a separable filter or an adjoint, whose other ways have no estimate on a GPU.
template <class Problem>
bool suits_a_matrix(const Problem& problem, Written written, const DeviceLimits& limits);

/// Whether AxisMatrices is faster than one matrix, and than those other ways.
template <class T>
bool suits_axis_matrices(const SeparableConvolution<T>& adjoint, const DeviceLimits& limits);

/// The problem as sweep_separably takes it, or nothing where a pass for each axis suits better.
template <class T>
std::optional<SeparableConvolution<T>> as_one_sweep(const SeparableConvolution<T>& problem,
                                                    const Machine& machine);

}  // namespace karyon::detail::conv2d_kernels
