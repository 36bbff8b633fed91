// Any call of the family beside the reference loops, on small whole numbers. Their sums are exact
// in any order.
#pragma once

#include "conv2d/shape.hpp"
#include "support/arrays.hpp"
#include "support/back_ends.hpp"

namespace karyon::test {

using check::Conv2dShape;
using check::ConvCall;

class Convolutions : public OnEverySpace {
 protected:
  using Volumes = Array<double, 5>;

  struct Operands {
    Volumes input;
    Volumes filter;  ///< of a separable one, the product of its factors for each channel
    Volumes output;
    std::array<Array<double, 1>, 3> factors;
    std::optional<Array<double, 1>> bias;
  };

  /// Small extents, and any options.
  Conv2dShape any_shape(int axes, ConvCall call = ConvCall::forward);
  /// One field with as many outputs, under any boundary.
  Conv2dShape field(const std::vector<int>& sides, const std::vector<int>& taps);

  Operands operands_for(const Conv2dShape& shape);
  static Volumes by_reference(const Conv2dShape& shape, const Operands& given);
  /// Without a layout, each array has any.
  template <class T>
  Volumes by_library(const Conv2dShape& shape, const Operands& given,
                     std::optional<Layout> layout = {});

  /// In float and in double. With the fft method, the results are to be within its bound.
  void expect_right(const Conv2dShape& shape, std::optional<Layout> layout = {});
  /// The same, in C order, and the call launches the host's or the GPU's kernel.
  void expect_right_by(const Conv2dShape& shape, const char* on_host, const char* on_gpu);
  /// Only those results that the reference loops make NaN are, if a few cells of the input are.
  void expect_nan_to_stay(const Conv2dShape& shape);

  Random random{11};
};

}  // namespace karyon::test
