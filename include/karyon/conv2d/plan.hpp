#pragma once

#include <karyon/conv2d/calls.hpp>

#include <memory>
#include <string>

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
  Conv2dPlan(const Space& exec, const Filter& filter, const Conv2dOptions& options = {}) {
    build(exec, weights(filter), options);
  }

  template <class Filter, class Bias, std::enable_if_t<Kokkos::is_view<Bias>::value, int> = 0>
  Conv2dPlan(const Space& exec, const Filter& filter, const Bias& bias,
             const Conv2dOptions& options = {}) {
    build(exec, weights(filter, bias), options);
  }

  template <class Input, class Output>
  void apply(const Space& exec, const Input& input, const Output& output) {
    constexpr bool views_fit = detail::Conv2dPair<Input, Output> &&
                               (detail::InputOf<Input, 4, T> || detail::InputOf<Input, 2, T>);
    static_assert(views_fit,
                  "karyon::Conv2dPlan: input and a writable output must be Views of the plan's "
                  "scalar, both of rank 4 or both of rank 2");
    if constexpr (views_fit) {
      if constexpr (detail::check_space<Space, Input, Output>()) {
        Steps::apply(detail::executor(exec), setup_.get(), detail::conv2d_images(input, output),
                     {memory_.data(), memory_.size()});
      }
    }
  }

  /// Takes a filter of the same extents. The bias becomes 0.
  template <class Filter>
  void set_filter(const Space& exec, const Filter& filter) {
    Steps::set(detail::executor(exec), setup_.get(), weights(filter), memory_.data());
  }

  template <class Filter, class Bias>
  void set_filter(const Space& exec, const Filter& filter, const Bias& bias) {
    Steps::set(detail::executor(exec), setup_.get(), weights(filter, bias), memory_.data());
  }

 private:
  using Steps = detail::Conv2dPlanSteps<T>;
  using Memory = Kokkos::View<T*, typename Space::memory_space>;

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

  void build(const Space& exec, const detail::Conv2dWeights<T>& given,
             const Conv2dOptions& options) {
    const detail::Index size = Steps::size(detail::executor(exec), given, options);
    setup_ = std::make_unique<detail::Conv2dSetup>(
        detail::Conv2dSetup{std::to_array(given.filter.extent), options});
    memory_ = Memory(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("karyon::conv2d::plan")),
        size);
    Steps::set(detail::executor(exec), setup_.get(), given, memory_.data());
  }

  std::unique_ptr<const detail::Conv2dSetup> setup_;
  Memory memory_;
};

}  // namespace karyon
