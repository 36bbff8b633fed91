// Kernels that visit each cell of a histogram once.
#pragma once

#include <span>

#include "histogram/problem.hpp"
#include "support/execution.hpp"

namespace karyon::detail::histogram_kernels {

template <class Value>
void add_totals(Executor exec, const Totals<Value>& to, const Totals<Value>& from);

/// Adds (planes, cells) arrays that lie `pitch` apart, with zeros between them, and clears them.
template <class Value>
void drain(Executor exec, const Totals<Value>& to, std::span<Value> copies, Index pitch);

/// `sum` is memory for one double.
template <class Value>
void find_density(Executor exec, const Grid& grid, const Value* bins, double* sum,
                  const Totals<double>& result);

}  // namespace karyon::detail::histogram_kernels
