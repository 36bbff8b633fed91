#pragma once

#include <variant>

#include "conv2d/direct_plan.hpp"
#include "conv2d/fourier_plan.hpp"
#include "conv2d/separable_plan.hpp"

namespace karyon::detail::conv2d_kernels {

/// A method, and the memory that it takes for filters of one shape. All is checked beforehand.
template <class T>
struct Convolver : PlanSetup {
  using Method = std::variant<DirectPlan<T>, FourierPlan<T>, SeparablePlan<T>>;

  Method method;

  Convolver(const Machine& machine, const FilterShape& shape, Conv2dMethod asked,
            const OutputHint& hint);

  void set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const;
  void run(Executor exec, std::byte* memory, const Images<T>& images) const;
  /// The same on the caller's own filter and no memory, or false if the kernel needs some.
  [[nodiscard]] bool run_unpacked(Executor exec, const Filter<T>& filter,
                                  const Images<T>& images) const;
  /// Of a run on a host, roughly. Transforms count as none.
  [[nodiscard]] double cycles(const Images<T>& images, int threads) const;
};

}  // namespace karyon::detail::conv2d_kernels
