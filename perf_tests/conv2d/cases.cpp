// The named conv2d workloads.
#include <cmath>

#include "conv2d/shape.hpp"

namespace karyon::check {

namespace {

Conv2dShape square(Index images, int channels, int side, int filters, int taps = 3, int padding = 0,
                   Conv3dOptions options = {}) {
  options.padding = {padding, padding, 0};
  return {2, images, channels, {side, side, 1}, filters, {taps, taps, 1}, options};
}

/// One field of about so many cells, with as many outputs.
Conv2dShape field(int axes, Index cells, int taps, Conv3dOptions options = {}) {
  Conv2dShape shape{axes, 1, 1, {1, 1, 1}, 1, {1, 1, 1}, options};
  std::fill_n(shape.sides.begin(), axes, std::lround(std::pow(cells, 1.0 / axes)));
  std::fill_n(shape.taps.begin(), axes, taps);
  shape.pad_to_same();
  return shape;
}

template <class T>
void add_convolutions(Catalogue& list) {
  const auto add = [&](Size size, std::initializer_list<Conv2dShape> shapes,
                       void (*vary)(Conv2dShape&) = nullptr) {
    for (Conv2dShape shape : shapes) {
      if (vary != nullptr) vary(shape);
      list.entries.push_back(conv2d_entry<T>(size, shape));
    }
  };
  const auto many = [&](int on_gpu) { return list.filling(on_gpu); };
  const auto side =
      static_cast<int>(static_cast<double>(4096 + filling_size(4096)) * std::sqrt(list.factor));
  const Conv2dShape tiny = square(3, 16, 130, 4);
  const Conv2dShape batch = square(many(256), 16, 130, 4);
  const Conv2dShape field3 = square(1, 1, side, 1, 3, 1);
  const Conv2dShape field7 = square(1, 1, side, 1, 7, 3);
  const Conv2dShape gray5 = square(many(64), 1, 1024, 1, 5, 2);
  const Conv2dShape psf15 = square(many(16), 1, 2048, 1, 15, 7);
  const Conv2dShape bank = square(many(8), 3, 1024, 8, 5, 2);
  const Conv2dShape depthwise = square(many(64), 128, 56, 128, 3, 1, {.groups = 128});
  const Conv2dShape stem = square(many(64), 3, 224, 64, 7, 3, {.stride = {2, 2, 1}});
  const Conv2dShape res56 = square(many(64), 64, 56, 64, 3, 1);
  const Conv2dShape res14 = square(many(64), 256, 14, 256, 3, 1);
  const Conv2dShape point = square(many(64), 256, 56, 64, 1);

  constexpr Size extra = Size::neighbour;
  add(Size::small, {square(1, 1, 18, 1), square(1, 1, 130, 1), tiny});
  add(Size::full,
      {square(many(1 << 17), 1, 18, 1), square(many(1 << 12), 1, 130, 1), batch, res56});
  const Conv2dShape small_volume = field(3, 1 << 15, 5, {.boundary = Boundary::mirror});
  add(Size::small,
      {field(1, 1 << 15, 33), small_volume, field(2, 1 << 16, 31, {.method = Conv2dMethod::fft})});
  add(Size::small, {small_volume}, [](auto& shape) { shape.separable = true; });
  add(Size::small, {tiny}, [](auto& shape) { shape.call = ConvCall::adjoint; });
  add(Size::small, {tiny}, [](auto& shape) { shape.call = ConvCall::filter_gradient; });
  add(extra, {square(many(256) - 1, 15, 133, 3), field3, field7, gray5, psf15, bank, depthwise,
              stem, res14, point});
  add(extra, {tiny, res56}, [](auto& shape) { shape.planned = true; });
  add(extra, {field3, field7}, [](auto& shape) { shape.options.boundary = Boundary::periodic; });
  add(extra, {field3, field7, batch, res56}, [](auto& shape) { shape.layout = Layout::left; });
  add(extra, {batch, depthwise, res56}, [](auto& shape) { shape.layout = Layout::second_fastest; });
  add(extra, {res56}, [](auto& shape) { shape.options.method = Conv2dMethod::direct; });
  add(extra, {batch}, [](auto& shape) { shape.call = ConvCall::adjoint; });
  add(extra, {batch}, [](auto& shape) { shape.call = ConvCall::filter_gradient; });

  add(extra, {square(1, 512, 7, 512, 3, 1)});

  const Index image = many(1 << 26);
  const Index volume = many(1 << 27);
  add(extra, {field(1, image, 33), field(2, image, 5, {.dilation = {4, 4, 1}}), field(3, volume, 3),
              field(3, volume, 5), field(3, volume, 7)});
  add(extra, {field(2, image, 25), field(3, volume, 17)},
      [](auto& shape) { shape.separable = true; });
  const Conv3dOptions by_fft{.method = Conv2dMethod::fft};
  const Index cells = many(1 << 24);
  add(extra,
      {field(1, cells, 4096, by_fft), field(2, cells, 63, by_fft), field(2, cells, 127, by_fft)},
      [](auto& shape) { shape.planned = true; });
}

}  // namespace

void add_conv2d_cases(Catalogue& list) {
  add_convolutions<float>(list);
  add_convolutions<double>(list);
}

}  // namespace karyon::check
