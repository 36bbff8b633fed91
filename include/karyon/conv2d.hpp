// 2-D cross-correlation and convolution, as ONNX Conv defines them.
#pragma once

#include <karyon/conv2d/plan.hpp>

namespace karyon {

/// Cross-correlates `input` (n, c, h, w) with `filter` (k, c / groups, r, s) into `output`
/// (n, k, p, q), where p = (h + top + bottom - dilation (r - 1) - 1) / stride + 1. Or a field
/// (h, w) with (r, s) into (p, q).
template <class Space, class Input, class Filter, class Output>
void conv2d(const Space& exec, const Input& input, const Filter& filter, const Output& output,
            const Conv2dOptions& options = {}) {
  detail::conv2d_views(exec, input, filter, output, options);
}

/// The same, plus `bias` (k).
template <class Space, class Input, class Filter, class Bias, class Output,
          std::enable_if_t<Kokkos::is_view<Output>::value, int> = 0>
void conv2d(const Space& exec, const Input& input, const Filter& filter, const Bias& bias,
            const Output& output, const Conv2dOptions& options = {}) {
  detail::conv2d_views(exec, input, filter, output, options, bias);
}

/// The extents of the output: (n, k, p, q), or (p, q) for a field.
template <class Input, class Filter>
auto conv2d_extents(const Input& input, const Filter& filter, const Conv2dOptions& options = {}) {
  constexpr bool views_fit = detail::Conv2dArray<Input> && detail::Conv2dArray<Filter>;
  static_assert(views_fit,
                "karyon::conv2d_extents: input and filter must be Views of rank 4 or 2, of float "
                "or double");
  if constexpr (views_fit) {
    static_assert(Input::rank == Filter::rank,
                  "karyon::conv2d_extents: input and filter must have the same rank");
    const auto all = detail::conv2d_extents(detail::image_extents(input),
                                            {detail::image_extents(filter), options});
    std::array<std::int64_t, Input::rank> extents{};
    std::copy(all.end() - Input::rank, all.end(), extents.begin());
    return extents;
  }
}

}  // namespace karyon
