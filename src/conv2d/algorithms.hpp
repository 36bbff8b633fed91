#pragma once

#include "conv2d/problem.hpp"
#include "support/execution.hpp"

namespace karyon::detail::conv2d_kernels {

/// Any shape on any back end: one thread for each output.
template <class T>
void convolve_directly(Executor exec, const Convolution<T>& problem);

/// The tiled kernels apply this many filters of a group at once, or one where a group has no more.
inline constexpr int wide_pack = 4;

template <class T>
int pack_size(const Convolution<T>& problem) {
  return problem.group_filters() > 1 ? wide_pack : 1;
}

template <class T>
Index packs_per_group(const Convolution<T>& problem) {
  return ceil_div(problem.group_filters(), pack_size(problem));
}

template <class T>
Index packed_filter_size(const Convolution<T>& problem) {
  return problem.groups * packs_per_group(problem) * problem.terms() * pack_size(problem);
}

/// Writes the filter as (group, pack, c, s, r, filter of the pack). Zeros fill a group's last pack.
template <class T>
void pack_filter(Executor exec, const Convolution<T>& problem, T* packed);

// Each tiled kernel returns false, having done nothing, for a shape that is too large for it.

template <class T>
bool convolve_in_registers(Executor exec, const Convolution<T>& problem);

template <class T>
bool convolve_in_vectors(Executor exec, const Convolution<T>& problem);

}  // namespace karyon::detail::conv2d_kernels
