// The conv2d workloads. Unless its name says otherwise, each is a one-shot call on NCHW with 3x3
// filters and no padding.
#include <cmath>

#include "check/catalogue.hpp"
#include "check/workloads/conv2d.hpp"

namespace karyon::check {
namespace {

template <class T>
void add_conv2d_case(Catalogue& list, Size size, const Conv2dShape& shape) {
  const auto unless = [](int usual, const char* name, int value) {
    return value == usual ? "" : text(",", name, "=", value);
  };
  const std::array layouts{"", ",channels_last", ",left"};
  list.entries.push_back(
      {"conv2d",
       text(shape.images, "x", shape.channels, "x", shape.side, "x", shape.side,
            ",k=", shape.filters, unless(3, "taps", shape.taps), unless(1, "stride", shape.stride),
            unless(0, "pad", shape.padding), unless(1, "groups", shape.groups),
            std::is_same_v<T, float> ? ",float" : ",double",
            shape.boundary == Boundary::periodic ? ",periodic" : "",
            layouts.at(static_cast<int>(shape.layout)),
            shape.method == Conv2dMethod::direct ? ",direct" : "", shape.planned ? ",plan" : ""),
       size, maker<Conv2dWorkload<T>>(shape)});
}

template <class T>
void add_convolutions(Catalogue& list) {
  const auto add = [&](Size size, const Conv2dShape& shape) {
    add_conv2d_case<T>(list, size, shape);
  };
  const auto many = [&](int on_gpu) { return static_cast<int>(list.filling(on_gpu)); };
  const Conv2dShape tiny{3, 16, 130, 4};
  const Conv2dShape batch{many(256), 16, 130, 4};
  const Index usual_side = 4096 + many(4096) / list.factor;
  const auto side = static_cast<int>(static_cast<double>(usual_side) * std::sqrt(list.factor));
  const Conv2dShape field3{1, 1, side, 1, 3, 1, 1};
  const Conv2dShape field7{1, 1, side, 1, 7, 1, 3};
  const Conv2dShape gray5{many(64), 1, 1024, 1, 5, 1, 2};
  const Conv2dShape psf15{many(16), 1, 2048, 1, 15, 1, 7};
  const Conv2dShape bank{many(8), 3, 1024, 8, 5, 1, 2};
  const Conv2dShape depthwise{many(64), 128, 56, 128, 3, 1, 1, 128};
  const Conv2dShape stem{many(64), 3, 224, 64, 7, 2, 3};
  const Conv2dShape res56{many(64), 64, 56, 64, 3, 1, 1};
  const Conv2dShape res14{many(64), 256, 14, 256, 3, 1, 1};
  const Conv2dShape point{many(64), 256, 56, 64, 1};

  for (const Conv2dShape& shape : {{1, 1, 18, 1}, {1, 1, 130, 1}, tiny}) add(Size::founding, shape);
  for (const Conv2dShape& shape :
       {{many(1 << 17), 1, 18, 1}, {many(1 << 12), 1, 130, 1}, batch, res56})
    add(Size::full, shape);
  for (const Conv2dShape& shape : {{many(256) - 1, 15, 133, 3},
                                   field3,
                                   field7,
                                   gray5,
                                   psf15,
                                   bank,
                                   depthwise,
                                   stem,
                                   res14,
                                   point})
    add(Size::neighbour, shape);

  const auto vary = [&](std::initializer_list<Conv2dShape> shapes, auto member, auto value) {
    for (Conv2dShape shape : shapes) {
      shape.*member = value;
      add(Size::neighbour, shape);
    }
  };
  vary({tiny, res56}, &Conv2dShape::planned, true);
  vary({field3, field7}, &Conv2dShape::boundary, Boundary::periodic);
  vary({field3, field7, batch, res56}, &Conv2dShape::layout, ImageLayout::left);
  vary({batch, depthwise, res56}, &Conv2dShape::layout, ImageLayout::channels_last);
  vary({res56}, &Conv2dShape::method, Conv2dMethod::direct);
}

}  // namespace

void add_conv2d(Catalogue& list) {
  add_convolutions<float>(list);
  add_convolutions<double>(list);
}

}  // namespace karyon::check
