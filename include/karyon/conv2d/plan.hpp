#pragma once

#include <karyon/conv2d/detail/views.hpp>
#include <karyon/detail/plan_storage.hpp>

namespace karyon {
namespace detail {

/// A filter, repacked or transformed, and ready for images of any extents and layout. No call
/// allocates or waits. The calls may share a workspace, so one must follow another.
template <int Axes, class T, class Space>
class ConvPlan {
  static_assert(OneOf<T, float, double>,
                "karyon: the scalar of a convolution's plan must be float or double");

 public:
  /// Copies the filter.
  template <class Filter>
  ConvPlan(const Space& exec, const Filter& filter, const ConvOptions<Axes>& options = {})
      : ConvPlan(weights(filter), options, exec) {}

  template <class Filter, AnyView Bias>
  ConvPlan(const Space& exec, const Filter& filter, const Bias& bias,
           const ConvOptions<Axes>& options = {})
      : ConvPlan(weights(filter, bias), options, exec) {}

  template <class Input, class Output>
  void apply(const Space& exec, const Input& input, const Output& output) {
    constexpr bool views_fit = ConvPair<Input, Output, Axes> && ConvArray<Input, Axes, T>;
    static_assert(views_fit,
                  "karyon: in N dimensions, a convolution's input and writable output must be "
                  "Views of the plan's scalar, both of rank N + 2 or both of rank N");
    if constexpr (views_fit) {
      if constexpr (check_space<Space, Input, Output>()) {
        Steps::apply(executor(exec), storage_.state(), Axes,
                     conv_images<const T, T, Axes>(input, output));
      }
    }
  }

  /// Takes a filter of the same kind and extents. The bias becomes 0.
  template <class Filter>
  void set_filter(const Space& exec, const Filter& filter) {
    Steps::set_filter(executor(exec), storage_.state(), Axes, weights(filter));
  }

  template <class Filter, class Bias>
  void set_filter(const Space& exec, const Filter& filter, const Bias& bias) {
    Steps::set_filter(executor(exec), storage_.state(), Axes, weights(filter, bias));
  }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  using Steps = ConvSteps<T>;

  template <class Filter, class... Bias>
  static ConvWeights<T> weights(const Filter& filter, const Bias&... bias) {
    constexpr bool filter_fits = ConvArray<Filter, Axes, T> || is_separable<Filter, Axes, T>;
    static_assert(filter_fits,
                  "karyon: in N dimensions, a convolution's filter must be a View of the plan's "
                  "scalar, of rank N + 2 or N, or a Separable of N such Views of rank 1");
    if constexpr (filter_fits) {
      if constexpr (check_conv_weights<T, Space, Filter, Bias...>())
        return conv_weights<T, Axes>(filter, bias...);
    }
    return {};
  }

  ConvPlan(const ConvWeights<T>& given, const ConvOptions<Axes>& options, const Space& exec)
      : storage_(exec, "karyon::conv2d::plan",
                 Steps::set_up(executor(exec), given, conv_layer(given, options))) {
    Steps::set_filter(executor(exec), storage_.state(), Axes, given);
  }

  PlanStorage<typename Steps::Setup, Space> storage_;
};

}  // namespace detail

template <class T, class Space = Kokkos::DefaultExecutionSpace>
using Conv1dPlan = detail::ConvPlan<1, T, Space>;
template <class T, class Space = Kokkos::DefaultExecutionSpace>
using Conv2dPlan = detail::ConvPlan<2, T, Space>;
template <class T, class Space = Kokkos::DefaultExecutionSpace>
using Conv3dPlan = detail::ConvPlan<3, T, Space>;

}  // namespace karyon
