#pragma once

#include <karyon/conv2d.hpp>
#include <karyon/reference/conv2d.hpp>

#include <optional>

#include "common/arrays.hpp"
#include "conv2d/shape.hpp"

namespace karyon::check {

/// The error is relative to the largest output.
template <class T>
class Conv2dWorkload : public Workload {
 public:
  using Shape = Conv2dShape;

  explicit Conv2dWorkload(const Shape& given)
      : shape(given),
        input({shape.images, shape.channels, shape.sides[0], shape.sides[1]}, shape.layout),
        filter(
            {shape.filters, shape.channels / shape.options.groups, shape.taps[0], shape.taps[1]}),
        output({shape.images, shape.filters, shape.outputs(0), shape.outputs(1)}, shape.layout) {
    constexpr int period = Shape::period;
    const Shape few = shape.shrunk();
    const int group_channels = shape.channels / shape.options.groups;
    Random random(4);
    const auto cells =
        uniform_values<T>(random, few.images * few.channels * period * period, -1, 1);
    std::vector<T> weights = uniform_values<T>(random, filter.span(), -1, 1);
    input.fill({{{few.images}, {few.channels}, {period}, {period}}, cells});
    filter.fill({{{few.filters}, {group_channels}, {few.taps[0]}, {few.taps[1]}}, weights});

    std::vector<T> x;
    for (Index row = 0; row < few.images * few.channels * few.sides[0]; ++row) {
      const Index first = (row / few.sides[0] * period + row % few.sides[0] % period) * period;
      for (int column = 0; column < few.sides[1]; ++column)
        x.push_back(cells[first + column % period]);
    }
    answers_.axes = {{few.images}, {few.filters}};
    for (const int axis : {0, 1}) {
      const bool repeats = few.outputs(axis) < shape.outputs(axis);
      answers_.axes.push_back(repeats ? Repeat{few.outputs(axis), period, shape.edge(axis)}
                                      : Repeat{few.outputs(axis)});
    }
    answers_.values.resize(static_cast<Index>(few.output_size()));
    reference::conv2d(
        host_array<T****>(x, few.images, few.channels, few.sides[0], few.sides[1]),
        host_array<T****>(weights, few.filters, group_channels, few.taps[0], few.taps[1]),
        host_array<double****>(answers_.values, few.images, few.filters, few.outputs(0),
                               few.outputs(1)),
        shape.options);
    // A few outputs may all be far smaller than their terms.
    answers_.scale = {std::max(largest_magnitude(answers_.values), std::sqrt(shape.terms()) / 3)};
    if (shape.planned) plan_.emplace(exec_, filter.template view<T****>(), shape.options);

    tolerance =
        16 * std::numeric_limits<T>::epsilon() * std::max(std::sqrt(shape.terms()) / 12, 1.0);
    items = shape.output_size();
    item_name = "outputs";
    cost = {input.bytes() + filter.bytes() + output.bytes(), items * shape.terms(),
            std::is_same_v<T, float>};
  }

  void reset() override { output.spoil(); }

  void run() override {
    const auto x = input.template view<T****>();
    const auto y = output.template view<T****>();
    if (plan_) return plan_->apply(exec_, x, y);
    conv2d(exec_, x, filter.template view<T****>(), y, shape.options);
  }

  [[nodiscard]] double error() const override { return output.error(answers_); }

  Shape shape;
  Array<T> input;
  Array<T> filter;
  Array<T> output;

 private:
  Kokkos::DefaultExecutionSpace exec_;
  Answers<double> answers_;
  std::optional<Conv2dPlan<T>> plan_;
};

}  // namespace karyon::check
