// The right answers of a convolution's workload, from the reference loops on its shrunk shape.
#pragma once

#include "common/arrays.hpp"
#include "conv2d/shape.hpp"

namespace karyon::check {

/// The input and the output repeat a few cells. A separable filter has a row for each factor.
struct ConvPatterns {
  Pattern<double> input;
  Pattern<double> filter;
  Pattern<double> output;
};

/// Their values are floats, so that both scalars hold them.
ConvPatterns random_patterns(const Conv2dShape& shape);

Answers<double> answers_for(const Conv2dShape& shape, const ConvPatterns& patterns);

}  // namespace karyon::check
