// The call that a shape describes, on Views of three axes each.
#pragma once

#include <karyon/conv2d.hpp>

#include <functional>
#include <memory>
#include <optional>

#include "conv2d/shape.hpp"

namespace karyon::check {

template <class T, class Space>
struct ConvViews {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Space::memory_space>;

  View<T*****> input;
  View<T*****> filter;
  View<T*****> output;
  std::array<View<T*>, 3> factors = {};
  std::optional<View<T*>> bias = {};
};

/// Any plan is made here, and applied by the function that is returned.
template <int Axes, class T, class Space>
std::function<void()> prepare_in(const Space& exec, const Conv2dShape& shape,
                                 const ConvViews<T, Space>& views) {
  const auto own = [](const auto& view) {
    using Data = std::tuple_element_t<Axes - 1, std::tuple<T***, T****, T*****>>;
    Kokkos::LayoutStride layout;
    for (int axis = 0; axis < Axes + 2; ++axis) {
      layout.dimension[axis] = view.extent(axis);
      layout.stride[axis] = view.stride(axis);
    }
    return typename ConvViews<T, Space>::template View<Data>(view.data(), layout);
  };
  const auto x = own(views.input);
  const auto w = own(views.filter);
  const auto y = own(views.output);
  const auto options = shape.own_options<Axes>();
  if (shape.call == ConvCall::filter_gradient) {
    return [=] {
      if constexpr (Axes == 1) conv1d_filter_gradient(exec, x, y, w, options);
      if constexpr (Axes == 2) conv2d_filter_gradient(exec, x, y, w, options);
      if constexpr (Axes == 3) conv3d_filter_gradient(exec, x, y, w, options);
    };
  }
  const auto adjoint = [=](const auto& filter) -> std::function<void()> {
    return [=] {
      if constexpr (Axes == 1) conv1d_adjoint(exec, y, filter, x, options);
      if constexpr (Axes == 2) conv2d_adjoint(exec, y, filter, x, options);
      if constexpr (Axes == 3) conv3d_adjoint(exec, y, filter, x, options);
    };
  };
  const auto forward = [=](const auto&... weights) -> std::function<void()> {
    if (shape.planned) {
      const auto plan =
          std::make_shared<detail::ConvPlan<Axes, T, Space>>(exec, weights..., options);
      return [=] { plan->apply(exec, x, y); };
    }
    return [=] {
      if constexpr (Axes == 1) conv1d(exec, x, weights..., y, options);
      if constexpr (Axes == 2) conv2d(exec, x, weights..., y, options);
      if constexpr (Axes == 3) conv3d(exec, x, weights..., y, options);
    };
  };
  const auto separable = [&] {
    const auto& [f0, f1, f2] = views.factors;
    if constexpr (Axes == 1)
      return Separable{f0};
    else if constexpr (Axes == 2)
      return Separable{f0, f1};
    else
      return Separable{f0, f1, f2};
  }();
  if (shape.call == ConvCall::adjoint) return shape.separable ? adjoint(separable) : adjoint(w);
  if (shape.separable) return forward(separable);
  return views.bias ? forward(w, *views.bias) : forward(w);
}

template <class T, class Space>
std::function<void()> prepare_call(const Space& exec, const Conv2dShape& shape,
                                   const ConvViews<T, Space>& views) {
  if (shape.axes == 1) return prepare_in<1>(exec, shape, views);
  return shape.axes == 2 ? prepare_in<2>(exec, shape, views) : prepare_in<3>(exec, shape, views);
}

}  // namespace karyon::check
