#pragma once

#include <karyon/conv2d/options.hpp>
#include <karyon/detail/arguments.hpp>

namespace karyon {
namespace detail {

template <class T>
void conv2d(Executor exec, Strided<const T, 4> input, Strided<const T, 4> filter,
            Strided<T, 4> output, const Conv2dOptions& options);

}  // namespace detail

/// Cross-correlates `input` (n, c, h, w) with `filter` (k, c / groups, r, s) into `output`
/// (n, k, p, q), as ONNX Conv does: p = (h + top + bottom - dilation (r - 1) - 1) / stride + 1.
template <class Space, class Input, class Filter, class Output>
void conv2d(const Space& exec, const Input& input, const Filter& filter, const Output& output,
            const Conv2dOptions& options = {}) {
  constexpr bool views_fit =
      detail::InputOf<Input, 4, float, double> && detail::InputOf<Filter, 4, float, double> &&
      detail::OutputOf<Output, 4, float, double> && detail::SameScalar<Input, Filter, Output>;
  static_assert(views_fit,
                "karyon::conv2d: input, filter and a writable output must be rank-4 Views, all of "
                "float or all of double");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, Input, Filter, Output>()) {
      detail::conv2d(detail::executor(exec), detail::reading(input), detail::reading(filter),
                     detail::writing(output), options);
    }
  }
}

}  // namespace karyon
