// Cross-correlation and convolution of lines, images and volumes, as ONNX Conv defines them.
//
// In N dimensions, `input` is (n, c, ...), `filter` is (k, c / groups, ...), `bias` is (k) and
// `output` is (n, k, ...), with N more axes each. One field, its filter and its output have only
// those N. A filter may also be Separable.
#pragma once

#include <karyon/conv2d/plan.hpp>
#include <karyon/conv2d/separable.hpp>

namespace karyon {

/// Along each axis, h cells and r taps give (h + padding - dilation (r - 1) - 1) / stride + 1
/// outputs.
template <class Space, class Input, class Filter, class Output>
void conv1d(const Space& exec, const Input& input, const Filter& filter, const Output& output,
            const Conv1dOptions& options = {}) {
  detail::convolve_views(exec, input, filter, output, options);
}

template <class Space, class Input, class Filter, class Output>
void conv2d(const Space& exec, const Input& input, const Filter& filter, const Output& output,
            const Conv2dOptions& options = {}) {
  detail::convolve_views(exec, input, filter, output, options);
}

template <class Space, class Input, class Filter, class Output>
void conv3d(const Space& exec, const Input& input, const Filter& filter, const Output& output,
            const Conv3dOptions& options = {}) {
  detail::convolve_views(exec, input, filter, output, options);
}

/// The same, plus a bias.
template <class Space, class Input, class Filter, class Bias, detail::AnyView Output>
void conv1d(const Space& exec, const Input& input, const Filter& filter, const Bias& bias,
            const Output& output, const Conv1dOptions& options = {}) {
  detail::convolve_views(exec, input, filter, output, options, bias);
}

template <class Space, class Input, class Filter, class Bias, detail::AnyView Output>
void conv2d(const Space& exec, const Input& input, const Filter& filter, const Bias& bias,
            const Output& output, const Conv2dOptions& options = {}) {
  detail::convolve_views(exec, input, filter, output, options, bias);
}

template <class Space, class Input, class Filter, class Bias, detail::AnyView Output>
void conv3d(const Space& exec, const Input& input, const Filter& filter, const Bias& bias,
            const Output& output, const Conv3dOptions& options = {}) {
  detail::convolve_views(exec, input, filter, output, options, bias);
}

/// The extents of the output, as an array of the rank of `input`.
template <class Input, class Filter>
auto conv1d_extents(const Input& input, const Filter& filter, const Conv1dOptions& options = {}) {
  return detail::extents_of_views(input, filter, options);
}

template <class Input, class Filter>
auto conv2d_extents(const Input& input, const Filter& filter, const Conv2dOptions& options = {}) {
  return detail::extents_of_views(input, filter, options);
}

template <class Input, class Filter>
auto conv3d_extents(const Input& input, const Filter& filter, const Conv3dOptions& options = {}) {
  return detail::extents_of_views(input, filter, options);
}

/// Writes `input`, so that <conv(x, w), g> = <x, adjoint(g, w)> under the same options, with no
/// bias and a fill of 0. It adds beta times what `input` held.
template <class Space, class Output, class Filter, class Input>
void conv1d_adjoint(const Space& exec, const Output& output, const Filter& filter,
                    const Input& input, const Conv1dOptions& options = {}) {
  detail::adjoint_of_views(exec, output, filter, input, options);
}

template <class Space, class Output, class Filter, class Input>
void conv2d_adjoint(const Space& exec, const Output& output, const Filter& filter,
                    const Input& input, const Conv2dOptions& options = {}) {
  detail::adjoint_of_views(exec, output, filter, input, options);
}

template <class Space, class Output, class Filter, class Input>
void conv3d_adjoint(const Space& exec, const Output& output, const Filter& filter,
                    const Input& input, const Conv3dOptions& options = {}) {
  detail::adjoint_of_views(exec, output, filter, input, options);
}

/// Writes `filter` likewise, so that <conv(x, w), g> = <w, filter_gradient(x, g)>.
template <class Space, class Input, class Output, class Filter>
void conv1d_filter_gradient(const Space& exec, const Input& input, const Output& output,
                            const Filter& filter, const Conv1dOptions& options = {}) {
  detail::gradient_of_views(exec, input, output, filter, options);
}

template <class Space, class Input, class Output, class Filter>
void conv2d_filter_gradient(const Space& exec, const Input& input, const Output& output,
                            const Filter& filter, const Conv2dOptions& options = {}) {
  detail::gradient_of_views(exec, input, output, filter, options);
}

template <class Space, class Input, class Output, class Filter>
void conv3d_filter_gradient(const Space& exec, const Input& input, const Output& output,
                            const Filter& filter, const Conv3dOptions& options = {}) {
  detail::gradient_of_views(exec, input, output, filter, options);
}

}  // namespace karyon
