#include <karyon/conv2d.hpp>
#include <karyon/reference/conv2d.hpp>

#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Conv2d : public OnEverySpace {
 protected:
  using Output = std::vector<float>;

  template <class T, class Input>
  static Array<T, 4> output_for(const Input& x, const Input& w, const Conv2dOptions& options) {
    const auto extent = [&](int axis) {
      const int slack = x.extent_int(2 + axis) + options.padding[axis] + options.padding[2 + axis] -
                        options.dilation[axis] * (w.extent_int(2 + axis) - 1) - 1;
      return slack < 0 ? 0 : slack / options.stride[axis] + 1;
    };
    return dirty<T>(x.extent(0), w.extent(0), extent(0), extent(1));
  }

  template <class Input, class T = typename Input::value_type>
  static std::vector<T> convolve(const Input& x, const Input& w, const Conv2dOptions& options = {},
                                 std::array<Layout, 3> layout = {}) {
    std::vector<T> y;
    with_space([&](const auto& exec) {
      const auto output = place(exec, output_for<T>(x, w, options), layout[2]);
      conv2d(exec, place(exec, x, layout[0]).view(), place(exec, w, layout[1]).view(),
             output.view(), options);
      y = values(output.read());
    });
    return y;
  }

  template <class Input>
  static std::vector<double> by_reference(const Input& x, const Input& w,
                                          const Conv2dOptions& options = {}) {
    const auto y = output_for<double>(x, w, options);
    reference::conv2d(x, w, y, options);
    return values(y);
  }

  static Array<float, 4> row(const std::vector<float>& cells) {
    return array_of<float>(cells, 1, 1, 1, cells.size());
  }

  /// Small whole numbers, whose sums are exact in any order.
  static void expect_exact(Random& random, std::array<int, 4> in, std::array<int, 3> taps,
                           const Conv2dOptions& options) {
    const auto x = random_array<double>(random, -9, 9, in[0], in[1], in[2], in[3]);
    const auto w =
        random_array<double>(random, -9, 9, taps[0], in[1] / options.groups, taps[1], taps[2]);
    const auto y = by_reference(x, w, options);
    const auto layouts = [&] {
      return std::array{any_layout(random), any_layout(random), any_layout(random)};
    };
    SCOPED_TRACE(testing::PrintToString(std::tuple(in, taps, options.stride, options.padding,
                                                   options.dilation, options.groups,
                                                   static_cast<int>(options.boundary))));
    EXPECT_TRUE(same(convolve(x, w, options, layouts()), y));
    EXPECT_TRUE(same(convolve(converted<float>(x), converted<float>(w), options, layouts()), y));
  }
};

KARYON_ON_EVERY_SPACE(Conv2d);

TEST_P(Conv2d, ARampGivesARamp) {
  const auto ramp = [](int side, int first, int slope) {
    return mapped<float>(counting<int>(0, 1, 1, side, side),
                         [=](int i) { return first + slope * (100 * (i / side) + i % side); });
  };
  EXPECT_EQ(convolve(ramp(18, 1, 1), ramp(3, 1, 1)), values(ramp(16, 153642, 918)));
}

TEST_P(Conv2d, EachBoundary) {
  const auto under = [](Boundary boundary) {
    return convolve(row({1, 2, 3, 4}), row({1, 10, 100, 1000, 10000}),
                    {.padding = {0, 2, 0, 2}, .boundary = boundary});
  };
  EXPECT_EQ(under(Boundary::constant), (Output{32100, 43210, 4321, 432}));
  EXPECT_EQ(under(Boundary::clamp), (Output{32111, 43211, 44321, 44432}));
  EXPECT_EQ(under(Boundary::periodic), (Output{32143, 43214, 14321, 21432}));
  EXPECT_EQ(under(Boundary::symmetric), (Output{32112, 43211, 44321, 34432}));
  EXPECT_EQ(under(Boundary::mirror), (Output{32123, 43212, 34321, 23432}));
}

TEST_P(Conv2d, DilationStrideAndUnevenPadding) {
  const auto w = row({1, 10, 100});
  EXPECT_EQ(
      convolve(counting<float>(1, 1, 1, 1, 5), w, {.padding = {0, 2, 0, 2}, .dilation = {1, 2}}),
      (Output{310, 420, 531, 42, 53}));
  const auto x = counting<float>(1, 1, 1, 1, 6);
  EXPECT_EQ(convolve(x, w, {.stride = {1, 2}, .padding = {0, 0, 0, 1}}), (Output{321, 543, 65}));
  EXPECT_EQ(convolve(x, w, {.stride = {1, 2}, .padding = {0, 1, 0, 0}}), (Output{210, 432, 654}));
}

TEST_P(Conv2d, PaddingOnOneAxisOrWiderThanTheInput) {
  EXPECT_EQ(convolve(counting<float>(1, 1, 1, 3, 4), counting<float>(1, 1, 1, 3, 3),
                     {.padding = {0, 1, 0, 1}, .boundary = Boundary::periodic}),
            (Output{351, 348, 393, 366}));
  EXPECT_EQ(convolve(row({1, 2, 3}), array_of<float>({1, 1, 1}, 1, 1, 3, 1),
                     {.padding = {1, 0, 1, 0}, .boundary = Boundary::mirror}),
            (Output{3, 6, 9}));
  const auto x = counting<float>(1, 1, 1, 2, 2);
  const auto flipped =
      mapped<float>(counting<float>(1, 1, 1, 7, 7), [](float w) { return 50 - w; });
  EXPECT_EQ(convolve(x, flipped, {.padding = {3, 3, 3, 3}, .boundary = Boundary::periodic}),
            (Output{3325, 3150, 2975, 2800}));
  EXPECT_EQ(convolve(x, flipped, {.padding = {3, 3, 3, 3}, .boundary = Boundary::symmetric}),
            (Output{3535, 3360, 3185, 3010}));
}

TEST_P(Conv2d, GroupsKeepToTheirChannels) {
  EXPECT_EQ(convolve(array_of<float>({0, 0, 0, 1}, 1, 4, 1, 1),
                     array_of<float>(Output(32, 1), 16, 2, 1, 1), {.groups = 2}),
            (Output{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}));
}

TEST_P(Conv2d, NeitherWinogradNorTf32) {
  EXPECT_EQ(convolve(row({0, 1, 0, 0}), row({1, 0x1p26, 1})), (Output{0x1p26, 1}));
  EXPECT_EQ(convolve(row({2077}), row({1})), Output{2077});
}

TEST_P(Conv2d, MatchesTheReferenceForAnyOptions) {
  Random random(1);
  for (int trial = 0; trial < 250; ++trial) {
    const auto up_to = [&](int most) { return pick(random, 1, most); };
    const auto rarely = [&](int usual, int most) {
      return pick(random, 0, 2) == 0 ? up_to(most) : usual;
    };
    const Conv2dOptions options{.stride = {rarely(1, 3), rarely(1, 3)},
                                .padding = {rarely(0, 9), rarely(1, 9), rarely(1, 9), rarely(0, 9)},
                                .dilation = {rarely(1, 3), rarely(1, 3)},
                                .groups = rarely(1, 3),
                                .boundary = static_cast<Boundary>(trial % 5)};
    expect_exact(random,
                 {up_to(3), options.groups * up_to(3), up_to(20), up_to(trial % 7 == 0 ? 90 : 20)},
                 {options.groups * rarely(1, 6), up_to(7), up_to(5)}, options);
  }
}

TEST_P(Conv2d, MatchesTheReferenceOnLargeImages) {
  Random random(2);
  const int height = on_gpu() ? 403 : 37;
  expect_exact(random, {2, 1, height, 411}, {1, 5, 2},
               {.padding = {2, 1, 2, 1}, .boundary = Boundary::mirror});
  expect_exact(random, {2, 2, height, 411}, {5, 4, 1}, {.padding = {1, 1, 1, 1}});
  expect_exact(random, {3, 16, 130, 130}, {4, 3, 3}, {});
  expect_exact(random, {1, 150, 9, 150}, {2, 3, 3}, {});
}

TEST_P(Conv2d, EmptyShapes) {
  Random random(3);
  expect_exact(random, {0, 2, 5, 5}, {3, 3, 3}, {});
  expect_exact(random, {2, 0, 5, 5}, {3, 3, 3}, {});
  expect_exact(random, {2, 2, 5, 5}, {0, 3, 3}, {});
  expect_exact(random, {2, 2, 1, 5}, {3, 3, 3}, {});
  expect_exact(random, {2, 2, 0, 5}, {3, 3, 3}, {.padding = {2, 0, 2, 0}});
}

TEST_P(Conv2d, VastDilationsTakeTheGeneralKernel) {
  Random random(4);
  constexpr int far = 1 << 29;
  const Events events = record([&] {
    expect_exact(random, {2, 2, 4, 5}, {3, 3, 2},
                 {.padding = {far, 1, far, 0}, .dilation = {far, 1}, .boundary = Boundary::clamp});
  });
  EXPECT_TRUE(events.launched("karyon::conv2d::convolve_directly"));
  EXPECT_TRUE(record([] { convolve(row({1}), row({1})); })
                  .launched(uses_gpu_kernels() ? "karyon::conv2d::convolve_in_registers"
                                               : "karyon::conv2d::convolve_in_vectors"));
}

TEST_P(Conv2d, ANaNReachesOnlyItsOwnWindows) {
  Random random(5);
  const auto x = random_array<float>(random, -9, 9, 2, 2, 21, 37);
  x(0, 0, 0, 0) = x(0, 1, 10, 16) = x(1, 1, 20, 36) = NAN;
  const auto w = random_array<float>(random, 1, 9, 6, 1, 4, 3);
  for (const Boundary boundary : {Boundary::constant, Boundary::periodic}) {
    const Conv2dOptions options{
        .padding = {1, 1, 1, 1}, .dilation = {1, 2}, .groups = 2, .boundary = boundary};
    EXPECT_TRUE(same(convolve(x, w, options), by_reference(x, w, options)));
  }
}

TEST_P(Conv2d, OnnxConformanceCases) {
  KARYON_NEEDS_DATA();
  const std::vector<std::pair<std::string, Conv2dOptions>> cases{
      {"valid", {}},
      {"pad", {.padding = {1, 1, 1, 1}}},
      {"stride", {.stride = {2, 2}}},
      {"stride_pad", {.stride = {2, 2}, .padding = {1, 1, 1, 1}}},
      {"stride_padh", {.stride = {2, 2}, .padding = {1, 0, 1, 0}}}};
  for (const auto& entry : cases) {
    const auto array = [&](const char* part) {
      return real_data<float, 4>("conv2d/onnx_" + entry.first + part);
    };
    EXPECT_EQ(convolve(array("_x"), array("_w"), entry.second), values(array("_y"))) << entry.first;
  }
}

TEST_P(Conv2d, RealNetworkKeepsTheErrorBound) {
  KARYON_NEEDS_DATA();
  for (const std::string name : {"conv2d/pnet1", "conv2d/pnet2"}) {
    const auto x = real_data<float, 4>(name + "_x");
    const auto w = real_data<float, 4>(name + "_w");
    const auto y = real_data<double, 4>(name + "_y");
    const auto sums = by_reference(magnitudes(x), magnitudes(w));
    const double terms = 9.0 * w.extent_int(1) + 1;
    for (const Layout layout : {Layout::right, Layout::left}) {
      EXPECT_TRUE(within(convolve(x, w, {}, {layout, layout, layout}), y,
                         [&](std::size_t i) { return terms * 0x1p-24 * sums[i]; }));
    }
    EXPECT_TRUE(within(convolve(converted<double>(x), converted<double>(w)), y,
                       [&](std::size_t i) { return terms * 0x1p-53 * sums[i]; }));
  }
}

}  // namespace
}  // namespace karyon::test
