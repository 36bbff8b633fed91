// The checks that the one-shot call and the plan share, and the geometry that follows from them.
#pragma once

#include <karyon/conv2d/detail/calls.hpp>

#include "conv2d/problem.hpp"
#include "core/checks.hpp"

namespace karyon::detail::conv2d_kernels {

void check_layer(const Checks& check, const Conv2dLayer& layer);

/// For a layer that is checked.
Conv2dExtents output_extents(const Checks& check, const Conv2dExtents& input,
                             const Conv2dLayer& layer);

/// The rows for `along` = 0, and the columns for 1.
ImageAxis image_axis(const Conv2dExtents& input, const Conv2dLayer& layer, int along);

template <class T>
void check_weights(const Checks& check, const Conv2dWeights<T>& weights);

template <class T>
void check_images(const Checks& check, const Conv2dImages<T>& images, const Conv2dLayer& layer);

}  // namespace karyon::detail::conv2d_kernels
