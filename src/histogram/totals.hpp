// Kernels that visit each cell of a histogram once.
#pragma once

#include "histogram/problem.hpp"
#include "support/execution.hpp"

namespace karyon::detail::histogram_kernels {

template <class Value>
void add_totals(Executor exec, const Totals<Value>& to, const Totals<Value>& from);

/// Adds the (copies, planes, cells) array `partial`, and clears it.
template <class Value>
void drain(Executor exec, const Totals<Value>& to, Value* partial, Index copies);

/// `sum` is memory for one double.
template <class Value>
void find_density(Executor exec, const Grid& grid, const Value* bins, double* sum,
                  const Totals<double>& result);

}  // namespace karyon::detail::histogram_kernels
