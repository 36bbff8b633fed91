// From the Views of a call to the library.
#pragma once

#include <karyon/conv2d/separable.hpp>

namespace karyon::detail {

template <class View>
concept AnyView = Kokkos::is_view<View>::value;

/// One field, or images with channels.
template <class View, int Axes, class... Scalars>
concept ConvArray = InputOf<View, Axes, Scalars...> || InputOf<View, Axes + 2, Scalars...>;

/// Of the same rank and scalar. The second is written.
template <class Read, class Written, int Axes>
concept ConvPair = ConvArray<Read, Axes, float, double> &&
    OutputOf<Written, int{Read::rank}, typename Read::non_const_value_type>;

template <class Filter, int Axes, class T>
inline constexpr bool is_separable = false;
template <int Axes, class T, class... Factors>
inline constexpr bool is_separable<Separable<Factors...>, Axes, T> = sizeof...(Factors) == Axes &&
                                                                     (InputOf<Factors, 1, T> &&
                                                                      ...);

template <class Filter, class Images, int Axes, class T = typename Images::non_const_value_type>
concept FilterFor = InputOf<Filter, int{Images::rank}, T> || is_separable<Filter, Axes, T>;

template <class Space, class View>
constexpr bool check_filter_space(const View* /*filter*/) {
  return check_space<Space, View>();
}

template <class Space, class... Factors>
constexpr bool check_filter_space(const Separable<Factors...>* /*filter*/) {
  return check_space<Space, Factors...>();
}

/// Whether the filter and any bias suit a call; where not, compilation stops with the reason.
template <class T, class Space, class Filter, class... Bias>
constexpr bool check_conv_weights() {
  constexpr bool bias_fits = ((InputOf<Bias, 1, T> && AnyView<Filter>)&&...);
  static_assert(bias_fits,
                "karyon: a convolution's bias must be a rank-1 View of the filter's scalar, and a "
                "Separable filter takes none");
  if constexpr (bias_fits)
    return check_filter_space<Space>(static_cast<const Filter*>(nullptr)) &&
           check_space<Space, Bias...>();
  return false;
}

/// A field is one image of one channel, and its filter one filter of one channel.
template <class T, int Axes, class View>
Strided<T, 5> as_volumes(const View& view) {
  constexpr int first = 5 - int{View::rank};
  Strided<T, 5> volumes = embedded<T, 5>(view, first);
  if constexpr (View::rank > Axes) {
    std::rotate(volumes.extent, volumes.extent + first, volumes.extent + first + 2);
    std::rotate(volumes.stride, volumes.stride + first, volumes.stride + first + 2);
  }
  return volumes;
}

template <class In, class Out, int Axes, class Input, class Output>
ConvImages<In, Out> conv_images(const Input& input, const Output& output) {
  return {as_volumes<In, Axes>(input), as_volumes<Out, Axes>(output), Input::rank == Axes};
}

template <class T, int Axes, class Filter, class... Bias>
ConvWeights<T> conv_weights(const Filter& filter, const Bias&... bias) {
  if constexpr (AnyView<Filter>) {
    return {as_volumes<const T, Axes>(filter), {}, reading(bias)...};
  } else {
    ConvWeights<T> weights{{nullptr, {1, 1, 1, 1, 1}, {}}};
    auto& factors = weights.factors.emplace();
    int axis = 3 - Axes;
    std::apply([&](const auto&... own) { ((factors[axis++] = reading(own)), ...); },
               filter.factors);
    for (axis = 3 - Axes; axis < 3; ++axis)
      weights.filter.extent[2 + axis] = factors[axis].extent[0];
    return weights;
  }
}

template <class T, int Axes>
ConvLayer conv_layer(const ConvWeights<T>& weights, const ConvOptions<Axes>& own) {
  Conv3dOptions options{.groups = own.groups,
                        .boundary = own.boundary,
                        .fill = own.fill,
                        .same = own.same,
                        .flip = own.flip,
                        .alpha = own.alpha,
                        .beta = own.beta,
                        .method = own.method};
  for (int axis = 0; axis < Axes; ++axis) {
    options.stride[3 - Axes + axis] = own.stride[axis];
    options.dilation[3 - Axes + axis] = own.dilation[axis];
    options.padding[3 - Axes + axis] = own.padding[axis];
    options.padding[6 - Axes + axis] = own.padding[Axes + axis];
  }
  return {Axes, std::to_array(weights.filter.extent), weights.factors.has_value(), options};
}

template <class Space, class Input, class Filter, class Output, int Axes, class... Bias>
void convolve_views(const Space& exec, const Input& input, const Filter& filter,
                    const Output& output, const ConvOptions<Axes>& options, const Bias&... bias) {
  constexpr bool views_fit = requires {
    requires ConvPair<Input, Output, Axes> && FilterFor<Filter, Input, Axes>;
  };
  static_assert(views_fit,
                "karyon: in N dimensions, a convolution's input, filter and writable output must "
                "be Views of rank N + 2, or all of rank N, and all of float or all of double; or "
                "the filter a Separable of N such Views of rank 1");
  if constexpr (views_fit) {
    using T = typename Output::value_type;
    if constexpr (check_space<Space, Input, Output>()) {
      if constexpr (check_conv_weights<T, Space, Filter, Bias...>()) {
        const auto weights = conv_weights<T, Axes>(filter, bias...);
        conv_once(executor(exec), conv_images<const T, T, Axes>(input, output), weights,
                  conv_layer(weights, options));
      }
    }
  }
}

template <class Input, class Filter, int Axes>
auto extents_of_views(const Input& input, const Filter& filter, const ConvOptions<Axes>& options) {
  constexpr bool views_fit = requires {
    requires ConvArray<Input, Axes, float, double>;
    requires InputOf<Filter, int{Input::rank}, float, double> || FilterFor<Filter, Input, Axes>;
  };
  static_assert(views_fit,
                "karyon: for a convolution's extents in N dimensions, input and filter must be "
                "Views of float or double, both of rank N + 2 or N; or the filter a Separable");
  if constexpr (views_fit) {
    using T = typename std::conditional_t<AnyView<Filter>, Filter, Input>::non_const_value_type;
    const ConvExtents all =
        conv_extents(std::to_array(as_volumes<typename Input::value_type, Axes>(input).extent),
                     conv_layer(conv_weights<T, Axes>(filter), options));
    std::array<std::int64_t, Input::rank> extents{};
    std::copy_n(all.begin(), Input::rank - Axes, extents.begin());
    std::copy_n(all.end() - Axes, Axes, extents.end() - Axes);
    return extents;
  }
}

template <class Space, class Output, class Filter, class Input, int Axes>
void adjoint_of_views(const Space& exec, const Output& output, const Filter& filter,
                      const Input& input, const ConvOptions<Axes>& options) {
  constexpr bool views_fit = requires {
    requires ConvPair<Output, Input, Axes> && FilterFor<Filter, Output, Axes>;
  };
  static_assert(views_fit,
                "karyon: a convolution's adjoint takes the Views of the forward call, with a "
                "writable input");
  if constexpr (views_fit) {
    using T = typename Input::value_type;
    if constexpr (check_space<Space, Input, Output>()) {
      if constexpr (check_conv_weights<T, Space, Filter>()) {
        const auto weights = conv_weights<T, Axes>(filter);
        conv_adjoint(executor(exec), conv_images<T, const T, Axes>(input, output), weights,
                     conv_layer(weights, options));
      }
    }
  }
}

template <class Space, class Input, class Output, class Filter, int Axes>
void gradient_of_views(const Space& exec, const Input& input, const Output& output,
                       const Filter& filter, const ConvOptions<Axes>& options) {
  constexpr bool views_fit = ConvPair<Input, Filter, Axes> && ConvPair<Output, Filter, Axes>;
  static_assert(views_fit,
                "karyon: a convolution's filter gradient takes the Views of the forward call, with "
                "a writable filter that is not Separable");
  if constexpr (views_fit) {
    using T = typename Filter::value_type;
    if constexpr (check_space<Space, Input, Output, Filter>()) {
      conv_filter_gradient(executor(exec), conv_images<const T, const T, Axes>(input, output),
                           as_volumes<T, Axes>(filter),
                           conv_layer(conv_weights<T, Axes>(filter), options));
    }
  }
}

}  // namespace karyon::detail
