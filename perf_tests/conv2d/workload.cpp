// Unless its name says otherwise, each is a one-shot call on NCHW with 3x3 filters and no padding.
#include "conv2d/workload.hpp"

namespace karyon::check {

namespace {

/// A word of a name, with one value where all are equal.
template <class Values>
std::string unless_all(int usual, const char* name, const Values& values) {
  if (std::ranges::count(values, values[0]) == std::ssize(values))
    return unless(usual, name, values[0]);
  std::string word = text(",", name);
  for (const int value : values) word += text(word.ends_with(name) ? "=" : "x", value);
  return word;
}

}  // namespace

template <class T>
WorkloadEntry conv2d_entry(Size size, const Conv2dShape& shape) {
  constexpr std::array boundaries{"", ",clamp", ",periodic", ",symmetric", ",mirror"};
  const Conv2dOptions& options = shape.options;
  const std::string name =
      text(shape.images, "x", shape.channels, "x", shape.sides[0], "x", shape.sides[1],
           ",k=", shape.filters, unless_all(3, "taps", shape.taps),
           unless_all(1, "stride", options.stride), unless_all(0, "pad", options.padding),
           unless_all(1, "dilation", options.dilation), unless(1, "groups", options.groups),
           std::is_same_v<T, float> ? ",float" : ",double",
           boundaries.at(static_cast<int>(options.boundary)), options.flip ? ",flip" : "",
           word_for(shape.layout), options.method == Conv2dMethod::direct ? ",direct" : "",
           shape.planned ? ",plan" : "");
  return entry_of<Conv2dWorkload<T>>("conv2d", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_REALS, conv2d_entry)

}  // namespace karyon::check
