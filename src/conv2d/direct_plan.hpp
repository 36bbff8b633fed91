// The methods that sum the terms of each output.
#pragma once

#include "conv2d/dispatch.hpp"
#include "core/plan.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
struct DirectPlan {
  Packing packing;
  MemoryPart<T> weights;
  MemoryPart<T> bias;
  MemoryPart<T> workspace;
  MemoryPart<T> part_sums;

  DirectPlan(PlanSetup& setup, const Machine& machine, const Packing& chosen,
             const OutputHint& hint);

  void set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const;
  void run(Executor exec, std::byte* memory, const Images<T>& images) const;
  [[nodiscard]] bool run_unpacked(Executor exec, const Filter<T>& filter,
                                  const Images<T>& images) const;
  [[nodiscard]] double cycles(const Images<T>& images, int threads) const;
};

/// The numbers that the host kernel takes for outputs of so many terms each. A GPU takes none.
template <class T>
Index host_workspace_size(const Machine& machine, Index terms, const OutputHint& hint);

/// Chooses a kernel of the method, and runs it.
template <class T>
void sum_terms(Executor exec, const Convolution<T>& problem, Conv2dMethod method,
               std::span<T> workspace);

}  // namespace karyon::detail::conv2d_kernels
