#pragma once

#include <karyon/conv2d/options.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

namespace karyon::reference {
namespace detail {

/// The cell that position `at` of a padded axis shows, found by stepping back inside; or -1.
inline std::int64_t cell(std::int64_t at, std::int64_t size, Boundary boundary) {
  while (at < 0 || at >= size) {
    switch (boundary) {
      case Boundary::constant:
        return -1;
      case Boundary::clamp:
        return at < 0 ? 0 : size - 1;
      case Boundary::periodic:
        at += at < 0 ? size : -size;
        break;
      case Boundary::symmetric:
        at = at < 0 ? -1 - at : 2 * size - 1 - at;
        break;
      case Boundary::mirror:
        if (size == 1) return 0;
        at = at < 0 ? -at : 2 * size - 2 - at;
        break;
    }
  }
  return at;
}

/// Calls `visit` with every index of a View, in C order.
template <class View, class Visit>
void for_each_index(const View& view, const Visit& visit) {
  std::array<std::int64_t, View::rank> index{};
  for (std::size_t left = view.size(); left > 0; --left) {
    visit(index);
    for (int axis = View::rank - 1; axis >= 0; --axis) {
      if (++index[axis] < static_cast<std::int64_t>(view.extent(axis))) break;
      index[axis] = 0;
    }
  }
}

/// The terms of each output: which cell of the input, if any, meets which tap of the filter.
template <int Axes>
class Windows {
 public:
  using Index = std::array<std::int64_t, Axes + 2>;

  template <class Input, class Filter, class Output>
  Windows(const Input& input, const Filter& filter, const Output& output,
          const karyon::detail::ConvOptions<Axes>& options)
      : options_(options) {
    for (int axis = 0; axis < Axes + 2; ++axis) {
      input_[axis] = input.extent(axis);
      filter_[axis] = filter.extent(axis);
    }
    for (int axis = 0; axis < Axes; ++axis) {
      const std::int64_t outputs = output.extent(2 + axis);
      const std::int64_t last_cell =
          (outputs - 1) * options.stride[axis] + (filter_[2 + axis] - 1) * options.dilation[axis];
      const auto total = std::max<std::int64_t>(last_cell + 1 - input_[2 + axis], 0);
      before_[axis] = options.same == SamePadding::none       ? options.padding[axis]
                      : options.same == SamePadding::odd_last ? total / 2
                                                              : total - total / 2;
    }
  }

  /// Calls `term(cell, tap)` with their places in C order. `cell` is negative for the fill value.
  template <class Term>
  void for_each_term(const Index& output, const Term& term) const {
    const std::int64_t group = output[1] / (filter_[0] / options_.groups);
    for (std::int64_t c = 0; c < filter_[1]; ++c)
      along<0>(output, output[0] * input_[1] + group * filter_[1] + c, output[1] * filter_[1] + c,
               term);
  }

 private:
  template <int Axis, class Term>
  void along(const Index& output, std::int64_t cell, std::int64_t tap, const Term& term) const {
    const std::int64_t size = input_[2 + Axis];
    const std::int64_t taps = filter_[2 + Axis];
    const std::int64_t first = output[2 + Axis] * options_.stride[Axis] - before_[Axis];
    const std::int64_t dilation = options_.dilation[Axis];
    for (std::int64_t r = 0; r < taps; ++r) {
      const std::int64_t shown = detail::cell(first + r * dilation, size, options_.boundary);
      const std::int64_t own_cell = cell < 0 || shown < 0 ? -1 : cell * size + shown;
      const std::int64_t own_tap = tap * taps + (options_.flip ? taps - 1 - r : r);
      if constexpr (Axis + 1 == Axes) {
        term(own_cell, own_tap);
      } else {
        along<Axis + 1>(output, own_cell, own_tap, term);
      }
    }
  }

  karyon::detail::ConvOptions<Axes> options_;
  Index input_{};
  Index filter_{};
  std::array<std::int64_t, Axes> before_{};
};

template <class View>
std::vector<long double> in_c_order(const View& view) {
  std::vector<long double> elements;
  for_each_index(view, [&](const auto& index) { elements.push_back(std::apply(view, index)); });
  return elements;
}

/// Each element becomes alpha times its sum, plus beta times itself.
template <class View, class Options>
void write(const std::vector<long double>& sums, const View& view, const Options& options) {
  auto sum = sums.begin();
  for_each_index(view, [&](const auto& index) {
    auto& element = std::apply(view, index);
    const long double before = options.beta == 0 ? 0 : element;
    element = options.alpha * *sum++ + options.beta * before;
  });
}

}  // namespace detail

template <class View>
using ConvOptionsFor = karyon::detail::ConvOptions<View::rank - 2>;

/// The loops that define karyon::conv1d, conv2d and conv3d, in long double, on host Views that have
/// the axes n and c. They check nothing. `bias(k)` is anything that gives a number.
template <class Input, class Filter, class Bias, class Output, std::size_t = Output::rank>
void conv2d(const Input& input, const Filter& filter, const Bias& bias, const Output& output,
            const ConvOptionsFor<Input>& options = {}) {
  const detail::Windows windows(input, filter, output, options);
  const long double fill = static_cast<typename Input::value_type>(options.fill);
  const auto x = detail::in_c_order(input);
  const auto w = detail::in_c_order(filter);
  std::vector<long double> sums;
  detail::for_each_index(output, [&](const auto& at) {
    long double sum = bias(at[1]);
    windows.for_each_term(at, [&](std::int64_t cell, std::int64_t tap) {
      sum += (cell < 0 ? fill : x[cell]) * w[tap];
    });
    sums.push_back(sum);
  });
  detail::write(sums, output, options);
}

template <class Input, class Filter, class Output>
void conv2d(const Input& input, const Filter& filter, const Output& output,
            const ConvOptionsFor<Input>& options = {}) {
  const auto no_bias = [](std::int64_t) { return 0; };
  reference::conv2d(input, filter, no_bias, output, options);
}

template <class Output, class Filter, class Input>
void conv2d_adjoint(const Output& output, const Filter& filter, const Input& input,
                    const ConvOptionsFor<Input>& options = {}) {
  const detail::Windows windows(input, filter, output, options);
  const auto w = detail::in_c_order(filter);
  std::vector<long double> sums(input.size());
  detail::for_each_index(output, [&](const auto& at) {
    const long double g = std::apply(output, at);
    windows.for_each_term(at, [&](std::int64_t cell, std::int64_t tap) {
      if (cell >= 0) sums[cell] += g * w[tap];
    });
  });
  detail::write(sums, input, options);
}

template <class Input, class Output, class Filter>
void conv2d_filter_gradient(const Input& input, const Output& output, const Filter& filter,
                            const ConvOptionsFor<Input>& options = {}) {
  const detail::Windows windows(input, filter, output, options);
  const auto x = detail::in_c_order(input);
  std::vector<long double> sums(filter.size());
  detail::for_each_index(output, [&](const auto& at) {
    const long double g = std::apply(output, at);
    windows.for_each_term(at, [&](std::int64_t cell, std::int64_t tap) {
      sums[tap] += g * (cell < 0 ? 0 : x[cell]);
    });
  });
  detail::write(sums, filter, options);
}

}  // namespace karyon::reference
