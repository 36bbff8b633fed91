// A separable filter: in one sweep where a GPU has a kernel for it, and otherwise a pass for each
// axis, through boxes that stay in the caches.
#pragma once

#include "backend/device_limits.hpp"
#include "conv2d/filter.hpp"
#include "core/plan.hpp"

namespace karyon::detail::conv2d_kernels {

/// The cells that one output needs after the first pass, whichever axis that takes.
inline double least_intermediate(const FilterShape& shape) {
  if (shape.factors == 1) return 0;
  std::array<double, 3> reach{};
  for (int along = 0; along < 3; ++along)
    reach[along] = static_cast<double>(shape.axes[along].reach());
  std::ranges::sort(reach);
  return reach[2] * (shape.factors == 3 ? reach[1] : 1);
}

inline constexpr double max_least_intermediate = 1 << 24;

template <class T>
struct SeparablePlan {
  std::array<MemoryPart<T>, 3> factors;
  MemoryPart<T> intermediates;
  MemoryPart<T> workspace;

  SeparablePlan(PlanSetup& setup, const Machine& machine, const FilterShape& shape,
                const OutputHint& hint);

  void set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const;
  void run(Executor exec, std::byte* memory, const Images<T>& images) const;
  [[nodiscard]] static bool run_unpacked(Executor exec, const Filter<T>& filter,
                                         const Images<T>& images);
  [[nodiscard]] double cycles(const Images<T>& images, int threads) const;
};

}  // namespace karyon::detail::conv2d_kernels
