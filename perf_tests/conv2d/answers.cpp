#include "conv2d/answers.hpp"

#include <karyon/reference/conv2d.hpp>

namespace karyon::check {

namespace {

using Volumes = Kokkos::View<double*****, Kokkos::LayoutRight, Kokkos::HostSpace>;

Volumes input_of(const Conv2dShape& s) {
  return Volumes("input", s.images, s.channels, s.sides[0], s.sides[1], s.sides[2]);
}

Volumes output_of(const Conv2dShape& s) {
  return Volumes("output", s.images, s.filters, s.outputs(0), s.outputs(1), s.outputs(2));
}

Volumes filter_of(const Conv2dShape& s) {
  return Volumes("filter", s.filters, s.group_channels(), s.taps[0], s.taps[1], s.taps[2]);
}

Volumes filled(const Volumes& array, const Pattern<double>& pattern) {
  reference::detail::for_each_index(array, [&](const auto& index) {
    Index place = 0;
    for (int axis = 0; axis < 5; ++axis)
      place = place * pattern.axes[axis].size + index[axis] % pattern.axes[axis].size;
    std::apply(array, index) = pattern.values[place];
  });
  return array;
}

/// A separable filter is a dense one along each axis in turn, and so is its adjoint.
Volumes filter_each_axis(const Conv2dShape& few, const Pattern<double>& factors, Volumes field) {
  for (int axis = 0; axis < few.axes; ++axis) {
    Conv2dShape pass = few;
    pass.options.groups = few.channels;
    for (int other = 0; other < 3; ++other) {
      if (other == axis) continue;
      pass.sides[other] = field.extent_int(2 + other);
      pass.taps[other] = pass.options.stride[other] = 1;
      pass.options.padding[other] = pass.options.padding[3 + other] = 0;
    }
    const Volumes factor = filter_of(pass);
    for (std::size_t i = 0; i < factor.size(); ++i)
      factor.data()[i] = factors.values[axis * factors.axes[4].size + i % few.taps[axis]];
    const bool forward = few.call == ConvCall::forward;
    const Volumes next = forward ? output_of(pass) : input_of(pass);
    if (forward) reference::conv2d(field, factor, next, pass.options);
    if (!forward) reference::conv2d_adjoint(field, factor, next, pass.options);
    field = next;
  }
  return field;
}

/// How many cells of an axis are this cell of its pattern.
Index copies_of(const Repeat& repeat, Index extent, Index cell) {
  if (cell < repeat.edge || cell >= repeat.size - repeat.edge) return 1;
  if (cell >= repeat.edge + repeat.period) return 0;
  return (extent - repeat.edge - cell + repeat.period - 1) / repeat.period;
}

}  // namespace

ConvPatterns random_patterns(const Conv2dShape& shape) {
  Random random(4);
  const auto pattern = [&](std::array<Index, 5> sizes) {
    Pattern<double> own;
    Index size = 1;
    for (const Index along : sizes) size *= own.axes.emplace_back(Repeat{along}).size;
    const auto values = uniform_values<float>(random, size, -1, 1);
    own.values.assign(values.begin(), values.end());
    return own;
  };
  const auto cells = [&](int channels) {
    const auto side = [&](int axis) { return axis < shape.axes ? Conv2dShape::period : 1; };
    return pattern({shape.shrunk().images, channels, side(0), side(1), side(2)});
  };
  const auto [t, r, s] = shape.taps;
  return {cells(shape.channels),
          shape.separable ? pattern({1, 1, 1, 3, std::ranges::max(shape.taps)})
                          : pattern({shape.filters, shape.group_channels(), t, r, s}),
          cells(shape.filters)};
}

Answers<double> answers_for(const Conv2dShape& shape, const ConvPatterns& patterns) {
  const Conv2dShape few = shape.shrunk();
  const bool adjoint = shape.call == ConvCall::adjoint;
  const Volumes x = filled(input_of(few), patterns.input);
  const Volumes y = filled(output_of(few), patterns.output);
  Answers<double> answers;
  answers.axes = {{few.images}, {adjoint ? few.channels : few.filters}};
  for (int axis = 0; axis < 3; ++axis) {
    const Index size = (adjoint ? x : y).extent_int(2 + axis);
    const Index period = Conv2dShape::period * (adjoint ? shape.options.stride[axis] : 1);
    answers.axes.push_back(few.sides[axis] < shape.sides[axis]
                               ? Repeat{size, period, shape.edge(axis)}
                               : Repeat{size});
  }

  Volumes result = adjoint ? x : y;
  // A few results may all be far smaller than their terms.
  double squared_terms = shape.terms();
  if (shape.separable) {
    result = filter_each_axis(few, patterns.filter, adjoint ? y : x);
  } else if (adjoint) {
    reference::conv2d_adjoint(y, filled(filter_of(few), patterns.filter), x, few.options);
  } else if (shape.call == ConvCall::forward) {
    reference::conv2d(x, filled(filter_of(few), patterns.filter), y, few.options);
  } else {
    const std::array<Index, 5> extents{shape.images, shape.filters, shape.outputs(0),
                                       shape.outputs(1), shape.outputs(2)};
    reference::detail::for_each_index(y, [&](const auto& index) {
      double copies = 1;
      for (int axis = 0; axis < 5; ++axis)
        copies *= static_cast<double>(copies_of(answers.axes[axis], extents[axis], index[axis]));
      std::apply(y, index) *= copies;
      squared_terms += copies * copies / shape.filters;
    });
    result = filter_of(few);
    reference::conv2d_filter_gradient(x, y, result, few.options);
    answers.axes = patterns.filter.axes;
  }
  answers.values.assign(result.data(), result.data() + result.size());
  answers.scale = {std::max(largest_magnitude(answers.values), std::sqrt(squared_terms) / 3)};
  return answers;
}

}  // namespace karyon::check
