#pragma once

#include <karyon/conv2d.hpp>
#include <karyon/reference/conv2d.hpp>

#include <algorithm>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

/// Square NCHW images under 3x3 filters, with no padding.
struct Conv2dShape {
  static constexpr int taps = 3;

  int images;
  int channels;
  int side;
  int filters;

  [[nodiscard]] int output_side() const { return side - taps + 1; }
  [[nodiscard]] Index image_size() const { return Index{channels} * side * side; }
  [[nodiscard]] Index filter_size() const { return Index{filters} * channels * taps * taps; }
  [[nodiscard]] Index result_size() const { return Index{filters} * output_side() * output_side(); }
};

/// The error is relative to the largest output.
template <class T>
class Conv2dWorkload : public Workload {
 public:
  explicit Conv2dWorkload(Conv2dShape extents)
      : shape(extents),
        input(make_buffer<T>(shape.images * shape.image_size())),
        filter(make_buffer<T>(shape.filter_size())),
        output(make_buffer<T>(shape.images * shape.result_size())) {
    const int distinct = std::min(shape.images, 3);
    Random random(4);
    std::vector<T> images = uniform_values<T>(random, distinct * shape.image_size(), -1, 1);
    std::vector<T> weights = uniform_values<T>(random, shape.filter_size(), -1, 1);
    repeat(images, input);
    repeat(weights, filter);
    std::vector<double> results(distinct * shape.result_size());
    reference::conv2d(
        host_array<T****>(images, distinct, shape.channels, shape.side, shape.side),
        host_array<T****>(weights, shape.filters, shape.channels, shape.taps, shape.taps),
        host_array<double****>(results, distinct, shape.filters, shape.output_side(),
                               shape.output_side()));
    answers_ = Answers::relative_to_largest(results);

    tolerance = 16 * std::numeric_limits<T>::epsilon();
    items = static_cast<double>(output.size());
    item_name = "outputs";
    cost = {static_cast<double>(input.size() + filter.size() + output.size()) * sizeof(T),
            items * shape.channels * shape.taps * shape.taps, std::is_same_v<T, float>};
  }

  void reset() override { repeat({std::numeric_limits<T>::quiet_NaN()}, output); }

  void run() override {
    conv2d(Kokkos::DefaultExecutionSpace(),
           array<T****>(input, shape.images, shape.channels, shape.side, shape.side),
           array<T****>(filter, shape.filters, shape.channels, shape.taps, shape.taps),
           array<T****>(output, shape.images, shape.filters, shape.output_side(),
                        shape.output_side()));
  }

  [[nodiscard]] double error() const override { return largest_error(output, answers_); }

  Conv2dShape shape;
  Buffer<T> input;
  Buffer<T> filter;
  Buffer<T> output;

 private:
  Answers answers_;
};

}  // namespace karyon::check
