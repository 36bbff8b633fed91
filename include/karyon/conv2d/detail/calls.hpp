// What the library offers to conv2d and its plan.
#pragma once

#include <karyon/conv2d/options.hpp>
#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>

#include <optional>

namespace karyon::detail {

using Conv2dExtents = std::array<Index, 4>;

template <class T>
struct Conv2dWeights {
  Strided<const T, 4> filter;
  std::optional<Strided<const T, 1>> bias = {};
};

template <class T>
struct Conv2dImages {
  Strided<const T, 4> input;
  Strided<T, 4> output;
  bool are_fields;  ///< the caller's Views have rank 2
};

/// What a plan knows before it sees an image.
struct Conv2dLayer {
  Conv2dExtents filter;
  Conv2dOptions options;
};

Conv2dExtents conv2d_extents(const Conv2dExtents& input, const Conv2dLayer& layer);

template <class T>
void conv2d_once(Executor exec, const Conv2dImages<T>& images, const Conv2dWeights<T>& weights,
                 const Conv2dOptions& options);

namespace conv2d_kernels {
template <class T>
struct Setup;
}

template <class T>
struct Conv2dSteps {
  using Setup = conv2d_kernels::Setup<T>;
  using Plan = PlanState<Setup>;

  static SizedSetup<Setup> set_up(Executor exec, const Conv2dWeights<T>& weights,
                                  const Conv2dOptions& options);
  static void set_filter(Executor exec, Plan plan, const Conv2dWeights<T>& weights);
  static void apply(Executor exec, Plan plan, const Conv2dImages<T>& images);
};

}  // namespace karyon::detail
