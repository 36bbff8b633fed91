// The host kernels that put a field in each lane of a vector: an image, or one of its groups. They
// suit many small fields, and fields that are interleaved in memory.
//
// Each takes as many threads as the workspace of convolve_in_vectors serves, at most. Costs are in
// cycles, roughly, and infinite where a thread's workspace is too small.
#pragma once

#include <span>

#include "backend/execution.hpp"
#include "conv2d/problem.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
double cost_across_fields(const Convolution<T>& problem, Written written, int threads);
template <class T>
void convolve_across_fields(Executor exec, const Convolution<T>& problem, Written written,
                            std::span<T> workspace);

template <class T>
double cost_of_passes_across_fields(const SeparableConvolution<T>& problem, Written written,
                                    int threads);
template <class T>
void pass_across_fields(Executor exec, const SeparableConvolution<T>& problem, Written written,
                        std::span<T> workspace);

/// It does not follow the threads.
template <class T>
double cost_of_gradient_across_fields(const Gradient<T>& problem);
template <class T>
void correlate_across_fields(Executor exec, const Gradient<T>& given, std::span<T> workspace);

}  // namespace karyon::detail::conv2d_kernels
