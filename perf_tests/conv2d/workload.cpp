// Unless its name says otherwise, each is a one-shot call in C order, with 3 taps along each axis
// and no padding.
#include "conv2d/workload.hpp"

#include <span>

#include "conv2d/answers.hpp"
#include "conv2d/calls.hpp"

namespace karyon::check {

namespace {

std::string joined(std::span<const int> values) {
  std::string word;
  for (const int value : values) word += text(word.empty() ? "" : "x", value);
  return word;
}

/// A word of a name, with one value where all are equal.
std::string unless_all(int usual, const char* name, std::span<const int> values) {
  if (std::ranges::count(values, values[0]) == std::ssize(values))
    return unless(usual, name, values[0]);
  return text(",", name, "=", joined(values));
}

/// The axes that the shape lacks take no room.
template <class T>
Array<T> array_for(const Conv2dShape& shape, Index channels, const std::array<int, 3>& sides) {
  std::vector<Index> extents{shape.images, channels};
  extents.insert(extents.end(), sides.begin(), sides.begin() + shape.axes);
  return Array<T>(extents, shape.layout);
}

template <class T>
auto volumes_in(const Array<T>& array, int axes) {
  const auto all = [](const auto& view) {
    Kokkos::LayoutStride layout;
    for (std::size_t axis = 0; axis < 5; ++axis) {
      layout.dimension[axis] = axis < view.rank ? view.extent(axis) : 1;
      layout.stride[axis] = axis < view.rank ? view.stride(axis) : 1;
    }
    return Kokkos::View<T*****, Kokkos::LayoutStride>(view.data(), layout);
  };
  if (axes == 1) return all(array.template view<T***>());
  return axes == 2 ? all(array.template view<T****>()) : all(array.template view<T*****>());
}

}  // namespace

template <class T>
Conv2dWorkload<T>::Conv2dWorkload(const Shape& given)
    : shape(given),
      input(array_for<T>(shape, shape.channels, shape.sides)),
      filter(shape.separable ? std::vector<Index>{1, 1, 1, 3, std::ranges::max(shape.taps)}
                             : std::vector<Index>{shape.filters, shape.group_channels(),
                                                  shape.taps[0], shape.taps[1], shape.taps[2]}),
      output(array_for<T>(shape, shape.filters,
                          {shape.outputs(0), shape.outputs(1), shape.outputs(2)})) {
  const ConvPatterns patterns = random_patterns(shape);
  const auto fill = [&](const Array<T>& array, const Pattern<double>& pattern) {
    if (&array != &result())
      array.fill({pattern.axes, {pattern.values.begin(), pattern.values.end()}});
  };
  fill(input, patterns.input);
  fill(filter, patterns.filter);
  fill(output, patterns.output);
  answers_ = answers_for(shape, patterns);

  const Kokkos::DefaultExecutionSpace exec;
  ConvViews<T, Kokkos::DefaultExecutionSpace> views{
      volumes_in(input, shape.axes), volumes_in(filter, 3), volumes_in(output, shape.axes)};
  for (int axis = 0; axis < 3 && shape.separable; ++axis)
    views.factors[axis] =
        Kokkos::subview(views.filter, 0, 0, 0, axis, std::pair(0, shape.taps[axis]));
  call_ = prepare_call(exec, shape, views);

  // A gradient's terms repeat, and so do their errors.
  const double terms = shape.call == ConvCall::filter_gradient ? 1 << 18
                       : shape.call == ConvCall::adjoint
                           ? shape.terms() * shape.filters / shape.channels
                           : shape.terms();
  tolerance = 16 * std::numeric_limits<T>::epsilon() * std::max(std::sqrt(terms) / 12, 1.0);
  items = shape.output_size();
  item_name = "outputs";
  cost = {input.bytes() + filter.bytes() + output.bytes(), items * shape.multiply_adds(),
          std::is_same_v<T, float>};
}

std::string name_of(const Conv2dShape& shape, bool in_float) {
  constexpr std::array boundaries{"", ",clamp", ",periodic", ",symmetric", ",mirror"};
  constexpr std::array methods{"", ",direct", ",implicit_gemm", ",blas_gemm", ",fft", ",fastest"};
  constexpr std::array calls{"", ",adjoint", ",filter_gradient"};
  const Conv3dOptions& options = shape.options;
  const auto own = [&](const auto& values) {
    return std::span<const int>(values.data(), shape.axes);
  };
  std::vector<int> padding(options.padding.begin(), options.padding.begin() + shape.axes);
  padding.insert(padding.end(), options.padding.begin() + 3,
                 options.padding.begin() + 3 + shape.axes);
  return text(shape.images, "x", shape.channels, "x", joined(own(shape.sides)),
              shape.separable ? ",separable" : text(",k=", shape.filters),
              unless_all(3, "taps", own(shape.taps)), unless_all(1, "stride", own(options.stride)),
              unless_all(0, "pad", padding), unless_all(1, "dilation", own(options.dilation)),
              unless(1, "groups", options.groups), in_float ? ",float" : ",double",
              boundaries.at(static_cast<int>(options.boundary)), options.flip ? ",flip" : "",
              word_for(shape.layout), methods.at(static_cast<int>(options.method)),
              shape.planned ? ",plan" : "", calls.at(static_cast<int>(shape.call)));
}

template <class T>
WorkloadEntry conv2d_entry(Size size, const Conv2dShape& shape) {
  return entry_of<Conv2dWorkload<T>>("conv2d", name_of(shape, std::is_same_v<T, float>), size,
                                     shape);
}

template class Conv2dWorkload<float>;
template class Conv2dWorkload<double>;
KARYON_INSTANTIATE(KARYON_REALS, conv2d_entry)

}  // namespace karyon::check
