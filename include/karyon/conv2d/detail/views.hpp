// From the Views of a call to the library.
#pragma once

#include <karyon/conv2d/detail/calls.hpp>
#include <karyon/detail/arguments.hpp>

namespace karyon::detail {

template <class View>
concept Conv2dArray = InputOf<View, 4, float, double> || InputOf<View, 2, float, double>;

template <class Input, class Output>
concept Conv2dPair = Conv2dArray<Input> && OutputOf < Output,
        static_cast<int>(Input::rank)
, typename Input::non_const_value_type > ;

/// A field is one image of one channel, and its filter one filter of one channel.
template <class T, class View>
Strided<T, 4> as_images(const View& view) {
  return embedded<T, 4>(view, 4 - static_cast<int>(View::rank));
}

template <class View>
Conv2dExtents image_extents(const View& view) {
  return std::to_array(as_images<typename View::value_type>(view).extent);
}

template <class Input, class Output, class T = typename Output::value_type>
Conv2dImages<T> conv2d_images(const Input& input, const Output& output) {
  return {as_images<const T>(input), as_images<T>(output), Input::rank == 2};
}

/// Whether the bias, if there is one, fits; where it does not, compilation stops with the reason.
template <class T, class Space, class... Bias>
constexpr bool check_conv2d_bias() {
  constexpr bool fits = (InputOf<Bias, 1, T> && ...);
  static_assert(fits, "karyon::conv2d: bias must be a rank-1 View of the filter's scalar");
  if constexpr (fits) return check_space<Space, Bias...>();
  return false;
}

template <class Space, class Input, class Filter, class Output, class... Bias>
void conv2d_views(const Space& exec, const Input& input, const Filter& filter, const Output& output,
                  const Conv2dOptions& options, const Bias&... bias) {
  constexpr bool views_fit = Conv2dPair<Input, Output> && Conv2dPair<Filter, Output>;
  static_assert(views_fit,
                "karyon::conv2d: input, filter and a writable output must be rank-4 Views, or all "
                "of rank 2, and all of float or all of double");
  if constexpr (views_fit) {
    using T = typename Output::value_type;
    if constexpr (check_space<Space, Input, Filter, Output>()) {
      if constexpr (check_conv2d_bias<T, Space, Bias...>()) {
        conv2d_once<T>(executor(exec), conv2d_images(input, output),
                       {as_images<const T>(filter), reading(bias)...}, options);
      }
    }
  }
}

}  // namespace karyon::detail
