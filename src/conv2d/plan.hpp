#pragma once

#include <optional>

#include "conv2d/dispatch.hpp"
#include "core/plan.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
struct Setup : PlanSetup {
  Conv2dLayer layer;
  Packing packing;
  MemoryPart<T> filter;
  MemoryPart<T> workspace;

  /// For a layer that is checked. One call gives its output's `positions`; a plan serves any
  /// number.
  Setup(const Machine& machine, const Conv2dLayer& checked, std::optional<Index> positions);

  void set_filter(Executor exec, std::byte* memory, const Conv2dWeights<T>& given) const;
  /// For images that are checked.
  void run(Executor exec, std::byte* memory, const Conv2dImages<T>& images) const;
  /// The same on the caller's own filter and no memory, or false if the kernel needs a packed one.
  bool run_unpacked(Executor exec, const Conv2dWeights<T>& given,
                    const Conv2dImages<T>& images) const;
};

}  // namespace karyon::detail::conv2d_kernels
