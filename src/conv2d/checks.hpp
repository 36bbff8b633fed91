// The checks that the calls and the plan share, and the geometry that follows from them.
#pragma once

#include "conv2d/filter.hpp"
#include "core/checks.hpp"

namespace karyon::detail::conv2d_kernels {

/// The axes of the caller's own View, of those that the library sees.
Footprint own_axes(Footprint volumes, int axes, bool is_field = false);

void check_layer(const Checks& check, const ConvLayer& layer);

/// The others are for a layer that is checked.
FilterShape shape_of(const ConvLayer& layer);

ConvExtents output_extents(const Checks& check, const ConvExtents& input, const ConvLayer& layer);

/// The planes for `along` = 0, the rows for 1, and the columns for 2.
ImageAxis image_axis(const ConvExtents& input, const ConvLayer& layer, int along);

template <class T>
void check_weights(const Checks& check, const ConvWeights<T>& weights, const ConvLayer& layer);

/// No two elements of `written` share memory, and none is among the weights.
template <class T>
void check_written(const Checks& check, const char* name, const Footprint& written,
                   const ConvWeights<T>& weights = {});

/// Their extents suit the layer.
void check_images(const Checks& check, const Footprint& input, const Footprint& output,
                  bool are_fields, const ConvLayer& layer);

}  // namespace karyon::detail::conv2d_kernels
