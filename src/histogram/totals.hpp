// Kernels that visit each cell of a histogram once.
#pragma once

#include <span>

#include "backend/execution.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

template <class Kind>
void add_totals(Executor exec, const Totals<Kind>& to, const Totals<Kind>& from);

/// Adds (planes, cells) arrays that lie `pitch` apart, with zeros between them, and clears them.
template <class Kind>
void drain(Executor exec, const Totals<Kind>& to, std::span<TotalOf<Kind>> copies, Index pitch);

template <class Kind>
void clear_filler(Executor exec, std::span<TotalOf<Kind>> copies);

/// The one plane of a density.
struct Densities {
  using Total = double;
  static constexpr int planes = 1;
};

/// `sum` is memory for one double.
template <class Kind>
void find_density(Executor exec, const Grid& grid, const TotalOf<Kind>* bins, double* sum,
                  const Totals<Densities>& result);

}  // namespace karyon::detail::histogram_kernels
