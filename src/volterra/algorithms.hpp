#pragma once

#include "support/execution.hpp"
#include "volterra/folded.hpp"

namespace karyon::detail::volterra_kernels {

/// A signal and its valid output. Output n sees the samples n to n + memory - 1.
template <class T>
struct Signals {
  Strided<const T, 1> x;
  Strided<T, 1> y;
  Index memory;
};

/// Any order and extents on any back end: one thread for each output, and the kernel as it is.
template <class T, int Order>
void filter_directly(Executor exec, const Signals<T>& signals, Strided<const T, Order> kernel);

/// Writes the folded form of a third-order kernel.
template <class T>
void fold(Executor exec, Strided<const T, 3> kernel, FoldedLayout layout, T* folded);

template <class T>
void filter_folded_on_device(Executor exec, const Signals<T>& signals, Strided<const T, 3> kernel);

template <class T>
void filter_folded_on_host(Executor exec, const Signals<T>& signals, Strided<const T, 3> kernel);

}  // namespace karyon::detail::volterra_kernels
