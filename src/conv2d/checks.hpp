// The checks that the one-shot call and the plan share, and the geometry that follows from them.
#pragma once

#include <karyon/conv2d/calls.hpp>

#include "conv2d/problem.hpp"
#include "support/checks.hpp"

namespace karyon::detail::conv2d_kernels {

void check_setup(const Checks& check, const Conv2dSetup& setup);

/// For a setup that is checked.
Conv2dExtents output_extents(const Checks& check, const Conv2dExtents& input,
                             const Conv2dSetup& setup);

/// The rows for `along` = 0, and the columns for 1.
ImageAxis image_axis(const Conv2dExtents& input, const Conv2dSetup& setup, int along);

template <class T>
void check_weights(const Checks& check, const Conv2dWeights<T>& weights) {
  check.input("filter", weights.filter);
  if (weights.bias) check.input("bias", *weights.bias, {weights.filter.extent[0]});
}

template <class T>
void check_images(const Checks& check, const Conv2dImages<T>& images, const Conv2dSetup& setup) {
  const auto& [input, output, are_fields] = images;
  check.input("input", input);
  const auto [n, k, p, q] = output_extents(check, std::to_array(input.extent), setup);
  if (are_fields && k == 1) {
    check.output("output",
                 Strided<T, 2>{output.data,
                               {output.extent[2], output.extent[3]},
                               {output.stride[2], output.stride[3]}},
                 {p, q});
  } else {
    check.output("output", output, {n, k, p, q});
  }
  check.disjoint("output", output, "input", input);
  check.require(output.size() == 0 || setup.options.boundary == Boundary::constant ||
                    (input.extent[2] > 0 && input.extent[3] > 0),
                "input has planes of ", input.extent[2], " x ", input.extent[3],
                " cells; expected a cell for the boundary to repeat");
}

}  // namespace karyon::detail::conv2d_kernels
