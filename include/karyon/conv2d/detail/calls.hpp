// What the library offers to the convolutions and their plans. It sees every call as one on
// volumes: a line or an image has leading axes of one cell.
#pragma once

#include <karyon/conv2d/options.hpp>
#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>

#include <optional>

namespace karyon::detail {

using ConvExtents = std::array<Index, 5>;

/// What a plan knows before it sees an image.
struct ConvLayer {
  int axes;  ///< of the caller's own
  ConvExtents filter;
  bool separable;
  Conv3dOptions options;
};

template <class T>
struct ConvWeights {
  Strided<const T, 5> filter;  ///< of a separable filter, only the extents
  std::optional<std::array<Strided<const T, 1>, 3>> factors = {};
  std::optional<Strided<const T, 1>> bias = {};
};

template <class Input, class Output>
struct ConvImages {
  Strided<Input, 5> input;
  Strided<Output, 5> output;
  bool are_fields;  ///< the caller's Views have neither n nor c
};

ConvExtents conv_extents(const ConvExtents& input, const ConvLayer& layer);

template <class T>
void conv_once(Executor exec, const ConvImages<const T, T>& images, const ConvWeights<T>& weights,
               const ConvLayer& layer);

template <class T>
void conv_adjoint(Executor exec, const ConvImages<T, const T>& images,
                  const ConvWeights<T>& weights, const ConvLayer& layer);

template <class T>
void conv_filter_gradient(Executor exec, const ConvImages<const T, const T>& images,
                          const Strided<T, 5>& filter, const ConvLayer& layer);

Index gaussian_tap_count(double sigma, double truncate);

template <class T>
void write_gaussian_taps(Executor exec, double sigma, const Strided<T, 1>& taps);

namespace conv2d_kernels {
template <class T>
struct Setup;
}

template <class T>
struct ConvSteps {
  using Setup = conv2d_kernels::Setup<T>;
  using Plan = PlanState<Setup>;

  static SizedSetup<Setup> set_up(Executor exec, const ConvWeights<T>& weights,
                                  const ConvLayer& layer);
  static void set_filter(Executor exec, Plan plan, int axes, const ConvWeights<T>& weights);
  static void apply(Executor exec, Plan plan, int axes, const ConvImages<const T, T>& images);
};

}  // namespace karyon::detail
