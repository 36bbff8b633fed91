#pragma once

#include <karyon/conv2d/detail/views.hpp>
#include <karyon/detail/plan_storage.hpp>

namespace karyon {

/// A filter, repacked and ready for images of any extents and layout. No call allocates or waits.
/// On the host the calls share a workspace, so one must follow another.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class Conv2dPlan {
  static_assert(detail::OneOf<T, float, double>,
                "karyon::Conv2dPlan: the scalar must be float or double");

 public:
  /// Copies the filter.
  template <class Filter>
  Conv2dPlan(const Space& exec, const Filter& filter, const Conv2dOptions& options = {})
      : Conv2dPlan(weights(filter), options, exec) {}

  template <class Filter, class Bias, std::enable_if_t<Kokkos::is_view<Bias>::value, int> = 0>
  Conv2dPlan(const Space& exec, const Filter& filter, const Bias& bias,
             const Conv2dOptions& options = {})
      : Conv2dPlan(weights(filter, bias), options, exec) {}

  template <class Input, class Output>
  void apply(const Space& exec, const Input& input, const Output& output) {
    constexpr bool views_fit = detail::Conv2dPair<Input, Output> &&
                               (detail::InputOf<Input, 4, T> || detail::InputOf<Input, 2, T>);
    static_assert(views_fit,
                  "karyon::Conv2dPlan: input and a writable output must be Views of the plan's "
                  "scalar, both of rank 4 or both of rank 2");
    if constexpr (views_fit) {
      if constexpr (detail::check_space<Space, Input, Output>()) {
        Steps::apply(detail::executor(exec), storage_.state(),
                     detail::conv2d_images(input, output));
      }
    }
  }

  /// Takes a filter of the same extents. The bias becomes 0.
  template <class Filter>
  void set_filter(const Space& exec, const Filter& filter) {
    Steps::set_filter(detail::executor(exec), storage_.state(), weights(filter));
  }

  template <class Filter, class Bias>
  void set_filter(const Space& exec, const Filter& filter, const Bias& bias) {
    Steps::set_filter(detail::executor(exec), storage_.state(), weights(filter, bias));
  }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  using Steps = detail::Conv2dSteps<T>;

  template <class Filter, class... Bias>
  static detail::Conv2dWeights<T> weights(const Filter& filter, const Bias&... bias) {
    constexpr bool filter_fits = detail::InputOf<Filter, 4, T> || detail::InputOf<Filter, 2, T>;
    static_assert(filter_fits,
                  "karyon::Conv2dPlan: filter must be a View of the plan's scalar, of rank 4 or 2");
    if constexpr (filter_fits) {
      if constexpr (detail::check_space<Space, Filter>() &&
                    detail::check_conv2d_bias<T, Space, Bias...>()) {
        return {detail::as_images<const T>(filter), detail::reading(bias)...};
      }
    }
    return {};
  }

  Conv2dPlan(const detail::Conv2dWeights<T>& given, const Conv2dOptions& options, const Space& exec)
      : storage_(exec, "karyon::conv2d::plan",
                 Steps::set_up(detail::executor(exec), given, options)) {
    Steps::set_filter(detail::executor(exec), storage_.state(), given);
  }

  detail::PlanStorage<typename Steps::Setup, Space> storage_;
};

}  // namespace karyon
