#pragma once

#include <span>

#include "conv2d/problem.hpp"
#include "support/execution.hpp"

namespace karyon::detail::conv2d_kernels {

/// Any shape on any back end: one thread for each output.
template <class T>
void convolve_directly(Executor exec, const Convolution<T>& problem);

// Each tiled kernel returns false, having done nothing, for a shape that is too large for it.

/// The next two take packs of this many filters, or of one.
inline constexpr int register_pack = 4;

/// The outputs of a thread, down one column.
enum class Strip { one_filter, one_filter_tall, one_pack, two_packs };

/// For a stride and dilation of 1. The weights may have any strides, and need no zeros.
template <class T>
bool convolve_in_scratch(Executor exec, const Convolution<T>& problem, Strip strip);

template <class T>
bool convolve_in_registers(Executor exec, const Convolution<T>& problem);

/// It takes packs of this many filters, with the channels innermost.
inline constexpr int product_pack = 64;

template <class T>
bool multiply_implicitly(Executor exec, const Convolution<T>& problem);

/// The smallest pack for `filters`, or the largest that the host's registers can hold.
int vector_pack(Index filters);

/// The numbers of workspace that each host thread takes.
template <class T>
Index vector_workspace_size();

/// Given no workspace, it allocates what it needs.
template <class T>
bool convolve_in_vectors(Executor exec, const Convolution<T>& problem, std::span<T> workspace);

#ifdef KARYON_HAS_KOKKOS_KERNELS
inline constexpr bool has_blas = true;
#else
inline constexpr bool has_blas = false;
#endif

/// The most numbers that a tile of patches and its results take. Fewer serve a small problem.
inline constexpr Index max_blas_workspace = 1 << 22;

/// It takes each group as one pack.
template <class T>
void multiply_by_blas(Executor exec, const Convolution<T>& problem, T* workspace, Index size);

}  // namespace karyon::detail::conv2d_kernels
