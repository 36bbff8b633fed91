#include <karyon/conv2d.hpp>
#include <karyon/reference/conv2d.hpp>

#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

#ifdef KARYON_TESTS_HAVE_KOKKOS_KERNELS
constexpr bool with_kokkos_kernels = true;
#else
constexpr bool with_kokkos_kernels = false;
#endif

class Conv2d : public OnEverySpace {
 protected:
  using Output = std::vector<float>;

  template <class T, class Input>
  static Array<T, 4> output_for(const Input& x, const Input& w, const Conv2dOptions& options) {
    const auto extent = [&](int axis) {
      if (options.same != SamePadding::none)
        return (x.extent_int(2 + axis) + options.stride[axis] - 1) / options.stride[axis];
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

  static std::vector<Conv2dMethod> methods() {
    std::vector all{Conv2dMethod::direct, Conv2dMethod::implicit_gemm};
    if (with_kokkos_kernels) all.push_back(Conv2dMethod::blas_gemm);
    return all;
  }

  /// With a bias, by a one-shot call or a plan, onto an output that holds `before`.
  template <class T, class Operands>
  static std::vector<T> convolve_all(Random& random, const Operands& given,
                                     const Conv2dOptions& options) {
    std::vector<T> y;
    with_space([&]<class Space>(const Space& exec) {
      const auto placed = [&](const auto& array) {
        return place(exec, converted<T>(array), any_layout(random));
      };
      const auto x = placed(given.x);
      const auto w = placed(given.w);
      const auto bias = placed(given.bias);
      const auto output = placed(given.before);
      const auto extents = conv2d_extents(x.view(), w.view(), options);
      for (int axis = 0; axis < 4; ++axis) EXPECT_EQ(extents[axis], given.before.extent_int(axis));
      if (pick(random, 0, 1) == 0) {
        conv2d(exec, x.view(), w.view(), bias.view(), output.view(), options);
      } else {
        Conv2dPlan<T, Space> plan(exec, w.view(), bias.view(), options);
        plan.apply(exec, x.view(), output.view());
      }
      y = values(output.read());
    });
    return y;
  }

  /// Small whole numbers, whose sums are exact in any order, by each method.
  static void expect_exact(Random& random, std::array<int, 4> in, std::array<int, 3> taps,
                           Conv2dOptions options) {
    struct {
      Array<double, 4> x, w, before;
      Array<double, 1> bias;
    } given;
    given.x = random_array<double>(random, -9, 9, in[0], in[1], in[2], in[3]);
    given.w =
        random_array<double>(random, -9, 9, taps[0], in[1] / options.groups, taps[1], taps[2]);
    given.bias = random_array<double>(random, -9, 9, taps[0]);
    given.before = mapped<double>(output_for<double>(given.x, given.w, options), [&](double) {
      return options.beta == 0 ? NAN : static_cast<float>(pick(random, -9, 9));
    });
    const auto y = converted<double>(given.before);
    reference::conv2d(given.x, given.w, given.bias, y, options);
    for (const Conv2dMethod method : methods()) {
      options.method = method;
      SCOPED_TRACE(testing::PrintToString(
          std::tuple(in, taps, options.stride, options.padding, options.dilation, options.groups,
                     static_cast<int>(options.boundary), static_cast<int>(method))));
      EXPECT_TRUE(same(convolve_all<double>(random, given, options), y));
      EXPECT_TRUE(same(convolve_all<float>(random, given, options), y));
    }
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

TEST_P(Conv2d, SamePaddingWithDilationAndStride) {
  using enum SamePadding;
  const auto w = row({1, 10, 100});
  EXPECT_EQ(convolve(counting<float>(1, 1, 1, 1, 5), w, {.dilation = {1, 2}, .same = odd_last}),
            (Output{310, 420, 531, 42, 53}));
  const auto x = counting<float>(1, 1, 1, 1, 6);
  EXPECT_EQ(convolve(x, w, {.stride = {1, 2}, .same = odd_last}), (Output{321, 543, 65}));
  EXPECT_EQ(convolve(x, w, {.stride = {1, 2}, .same = odd_first}), (Output{210, 432, 654}));
  EXPECT_EQ(convolve(x, row({1}), {.stride = {1, 3}, .same = odd_first}), (Output{1, 4}));
}

TEST_P(Conv2d, FillAlphaAndBeta) {
  const auto x = row({1, 2});
  const auto w = row({1, 10, 100});
  EXPECT_EQ(convolve(x, w, {.padding = {0, 1, 0, 1}, .fill = 7}), (Output{217, 721}));
  EXPECT_EQ(convolve(x, row({3}), {.alpha = 2, .beta = -1}), (Output{6 - 77, 12 - 77}));
}

TEST_P(Conv2d, AFieldNeedsNoOtherAxes) {
  with_space([]<class Space>(const Space& exec) {
    for (const Layout layout : all_layouts) {
      const auto x = place(exec, counting<float>(1, 3, 4), layout);
      const auto w = place(exec, counting<float>(1, 3, 3), layout);
      const Conv2dOptions options{.padding = {0, 1, 0, 1}, .boundary = Boundary::periodic};
      EXPECT_EQ(conv2d_extents(x.view(), w.view(), options), (std::array<std::int64_t, 2>{1, 4}));
      const auto y = place(exec, dirty<float>(1, 4), layout);
      conv2d(exec, x.view(), w.view(), y.view(), options);
      EXPECT_EQ(values(y.read()), (Output{351, 348, 393, 366}));
    }
  });
}

TEST_P(Conv2d, APlanKeepsItsFilterUntilItGetsAnother) {
  with_space([]<class Space>(const Space& exec) {
    const auto placed = [&](const Output& cells) {
      return place(exec, array_of<float>(cells, 1, cells.size()));
    };
    const auto outputs = [&](Conv2dPlan<float, Space>& plan, const Output& x) {
      const auto y = placed(Output(x.size() - 1));
      plan.apply(exec, placed(x).view(), y.view());
      return values(y.read());
    };
    for (const Conv2dMethod method : methods()) {
      Conv2dPlan<float, Space> plan(exec, placed({1, 10}).view(), {.flip = true, .method = method});
      EXPECT_EQ(outputs(plan, {1, 2, 3}), (Output{12, 23}));
      plan.set_filter(exec, placed({2, 0}).view(), place(exec, array_of<float>({0.5}, 1)).view());
      Conv2dPlan<float, Space> moved = std::move(plan);
      EXPECT_EQ(outputs(moved, {1, 2, 3, 4}), (Output{4.5, 6.5, 8.5}));
      moved.set_filter(exec, placed({0, 3}).view());
      EXPECT_EQ(outputs(moved, {5, 6}), Output{15});
    }
  });
}

TEST_P(Conv2d, PaddingOnOneAxisOrWiderThanTheInput) {
  EXPECT_EQ(convolve(counting<float>(1, 1, 1, 3, 4), counting<float>(1, 1, 1, 3, 3),
                     {.padding = {0, 1, 0, 1}, .boundary = Boundary::periodic}),
            (Output{351, 348, 393, 366}));
  EXPECT_EQ(convolve(row({1, 2, 3}), array_of<float>({1, 1, 1}, 1, 1, 3, 1),
                     {.padding = {1, 0, 1, 0}, .boundary = Boundary::mirror}),
            (Output{3, 6, 9}));
  const auto x = counting<float>(1, 1, 1, 2, 2);
  const auto under = [&](Boundary boundary) {
    return convolve(x, counting<float>(1, 1, 1, 7, 7),
                    {.padding = {3, 3, 3, 3}, .boundary = boundary, .flip = true});
  };
  EXPECT_EQ(under(Boundary::periodic), (Output{3325, 3150, 2975, 2800}));
  EXPECT_EQ(under(Boundary::symmetric), (Output{3535, 3360, 3185, 3010}));
}

TEST_P(Conv2d, TwoValuesPadBothSidesOfEachAxis) {
  static_assert(!std::is_constructible_v<Padding, int> &&
                !std::is_constructible_v<Padding, int, int, int>);
  EXPECT_EQ(convolve(row({5}), row({2}), {.padding = {1, 2}}),
            (Output{0, 0, 0, 0, 0, 0, 0, 10, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(convolve(row({5}), row({2}), {.padding = std::array{0, 1, 0, 2}}),
            (Output{0, 10, 0, 0}));
}

TEST_P(Conv2d, GroupsKeepToTheirChannels) {
  EXPECT_EQ(convolve(array_of<float>({0, 0, 0, 1}, 1, 4, 1, 1),
                     array_of<float>(Output(32, 1), 16, 2, 1, 1), {.groups = 2}),
            (Output{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}));
}

TEST_P(Conv2d, NeitherWinogradNorRoundedFactors) {
  for (const Conv2dMethod method : methods()) {
    EXPECT_EQ(convolve(row({0, 1, 0, 0}), row({1, 0x1p26, 1}), {.method = method}),
              (Output{0x1p26, 1}));
    EXPECT_EQ(convolve(row({2077}), row({1}), {.method = method}), Output{2077});
  }
}

TEST_P(Conv2d, MatchesTheReferenceForAnyOptions) {
  Random random(1);
  for (int trial = 0; trial < 160; ++trial) {
    const auto up_to = [&](int most) { return pick(random, 1, most); };
    const auto rarely = [&](int usual, int most) {
      return pick(random, 0, 2) == 0 ? up_to(most) : usual;
    };
    Conv2dOptions options{.stride = {rarely(1, 3), rarely(1, 3)},
                          .padding = {rarely(0, 9), rarely(1, 9), rarely(1, 9), rarely(0, 9)},
                          .dilation = {rarely(1, 3), rarely(1, 3)},
                          .groups = rarely(1, 3),
                          .boundary = static_cast<Boundary>(trial % 5),
                          .flip = up_to(2) == 1,
                          .alpha = rarely(2, 4) / 2.0,
                          .beta = -rarely(0, 3) / 2.0};
    if (options.boundary == Boundary::constant) options.fill = rarely(0, 9);
    if (trial % 3 == 0) {
      options.padding = {};
      options.same = static_cast<SamePadding>(up_to(2));
    }
    expect_exact(random,
                 {up_to(3), options.groups * up_to(3), up_to(20), up_to(trial % 7 == 0 ? 90 : 20)},
                 {options.groups * rarely(1, 10), up_to(7), up_to(5)}, options);
  }
}

TEST_P(Conv2d, MatchesTheReferenceOnLargeImages) {
  Random random(2);
  const int height = on_gpu() ? 403 : 37;
  expect_exact(random, {2, 1, height, 411}, {1, 5, 2},
               {.padding = {2, 1, 2, 1}, .boundary = Boundary::mirror});
  expect_exact(random, {2, 2, height, 411}, {5, 4, 1}, {.padding = {1, 1, 1, 1}});
  expect_exact(random, {on_gpu() ? 3 : 1, 16, on_gpu() ? 130 : 40, 130}, {4, 3, 3}, {});
  expect_exact(random, {1, 150, 9, 150}, {2, 3, 3}, {});
  expect_exact(random, {1, 2, 197, on_gpu() ? 195 : 45}, {1, 9, 6},
               {.padding = {4, 3, 4, 2}, .fill = 1});
}

TEST_P(Conv2d, MatchesTheReferenceOnManyImagesUnderAnyFilterExtents) {
  Random random(7);
  for (int rows = 1; rows <= 10; ++rows) {
    for (const int filters : {1, 3, 9}) {
      const int columns = pick(random, 1, filters == 1 ? 35 : 4);
      expect_exact(random, {pick(random, 1, 11), 2, pick(random, 1, 50), pick(random, 1, 20)},
                   {filters, rows, columns},
                   {.boundary = static_cast<Boundary>(pick(random, 0, 4)),
                    .same = SamePadding::odd_first,
                    .beta = filters == 3 ? 1.0 : 0.0});
    }
  }
}

TEST_P(Conv2d, MatchesTheReferenceOnSeveralChannels) {
  Random random(8);
  for (const int filters : {1, 2, 5, 8, 15}) {
    for (const Boundary boundary : {Boundary::constant, Boundary::symmetric}) {
      expect_exact(random, {2, pick(random, 5, 9), pick(random, 9, 30), pick(random, 9, 40)},
                   {filters, pick(random, 1, 9), pick(random, 1, 4)},
                   {.boundary = boundary, .same = SamePadding::odd_last, .flip = filters == 5});
    }
  }
}

TEST_P(Conv2d, ChannelsLast) {
  Random random(9);
  for (const auto& shape : {std::array{6, 1, 1}, {7, 11, 1}, {3, 5, 1}, {12, 4, 2}}) {
    const int channels = shape[0];
    const Conv2dOptions options{.padding = {1, 0, 1, 2}, .groups = shape[2]};
    const auto x = random_array<float>(random, -9, 9, 2, channels, 19, 23);
    const auto w = random_array<float>(random, -9, 9, shape[1], channels / options.groups, 3, 3);
    const std::array layouts{Layout::strided, Layout::right, Layout::strided};
    EXPECT_TRUE(same(convolve(x, w, options, layouts), by_reference(x, w, options)));
  }
}

TEST_P(Conv2d, InterleavedImagesInBatchesOfAnySize) {
  Random random(10);
  // Images, channels, filters, and taps along memory. Past 512, even the widest rows of strips end
  // and start again.
  for (const auto& shape : {std::array{2, 1, 1, 19},
                            {7, 2, 3, 2},
                            {20, 5, 8, 3},
                            {37, 2, 1, 5},
                            {43, 1, 5, 1},
                            {135, 1, 2, 10},
                            {270, 1, 1, 6},
                            {531, 2, 1, 3}}) {
    const Conv2dOptions options{.boundary = static_cast<Boundary>(pick(random, 0, 4)),
                                .same = SamePadding::odd_first};
    const auto x = random_array<float>(random, -9, 9, shape[0], shape[1], pick(random, 3, 9),
                                       shape[0] < 100 ? 19 : 3);
    const auto w = random_array<float>(random, -9, 9, shape[2], shape[1], shape[3], 2);
    const auto y = by_reference(x, w, options);
    const std::array layouts{Layout::left, Layout::right, Layout::left};
    SCOPED_TRACE(testing::PrintToString(shape));
    EXPECT_TRUE(same(convolve(x, w, options, layouts), y));
    EXPECT_TRUE(same(convolve(converted<double>(x), converted<double>(w), options, layouts), y));
  }
}

TEST_P(Conv2d, MatchesTheReferenceOnDenseLayersAndLargeFilters) {
  Random random(6);
  expect_exact(random, {3, 34, 9, 11}, {140, 3, 2}, {.padding = {1, 0, 1, 1}, .groups = 2});
  expect_exact(random, {2, 3, 29, 31}, {33, 7, 7}, {.stride = {2, 2}, .padding = {3, 3, 3, 3}});
  expect_exact(random, {1, 1100, 5, 7}, {9, 3, 3}, {.beta = 1});
  expect_exact(random, {1, 1, 3, 1300}, {70, 2, 3}, {.dilation = {1, 300}});
  if (!simulated) expect_exact(random, {1, 2, 95, 110}, {2, 90, 91}, {});
}

TEST_P(Conv2d, PaddingOfHundredsOfCells) {
  Random random(12);
  for (const Boundary boundary : {Boundary::symmetric, Boundary::periodic})
    expect_exact(random, {1, 2, 2, 37}, {2, 1, 3},
                 {.stride = {1, 2}, .padding = {0, 150}, .boundary = boundary});
}

TEST_P(Conv2d, EmptyShapes) {
  Random random(3);
  expect_exact(random, {0, 2, 5, 5}, {3, 3, 3}, {});
  expect_exact(random, {2, 0, 5, 5}, {3, 3, 3}, {});
  expect_exact(random, {2, 2, 5, 5}, {0, 3, 3}, {});
  expect_exact(random, {2, 2, 1, 5}, {3, 3, 3}, {});
  expect_exact(random, {2, 2, 0, 5}, {3, 3, 3}, {.padding = {2, 0, 2, 0}});
}

TEST_P(Conv2d, VastStridesAndDilations) {
  Random random(4);
  constexpr int far = 1 << 29;
  expect_exact(random, {2, 2, 4, 5}, {3, 3, 2},
               {.padding = {far, 1, far, 0}, .dilation = {far, 1}, .boundary = Boundary::clamp});
  expect_exact(
      random, {2, 2, 4, 5}, {3, 2, 20},
      {.stride = {far, 1}, .dilation = {1, far}, .fill = 2, .same = SamePadding::odd_last});
}

TEST_P(Conv2d, ReachesEachAlgorithm) {
  const auto launches = [](const std::string& step, int channels, int filters, Conv2dMethod method,
                           int stride = 1) {
    const auto x = zeros<float>(1, channels, 18, 18);
    const auto w = zeros<float>(filters, channels, 3, 3);
    const Conv2dOptions options{.stride = {stride, stride}, .method = method};
    return record([&] { convolve(x, w, options); }).launched("karyon::conv2d::" + step);
  };
  using enum Conv2dMethod;
  const char* const thin = uses_gpu_kernels() ? "convolve_in_scratch" : "convolve_in_vectors";
  const char* const dense = uses_gpu_kernels() ? "multiply_implicitly" : "convolve_in_vectors";
  EXPECT_TRUE(launches(thin, 2, 3, automatic));
  EXPECT_FALSE(launches("multiply_implicitly", 2, 40, direct));
  EXPECT_TRUE(launches(uses_gpu_kernels() ? "convolve_in_registers" : thin, 2, 3, automatic, 2000));
  EXPECT_TRUE(launches(dense, 2, 64, automatic));
  EXPECT_TRUE(launches(dense, 2, 3, implicit_gemm));
  EXPECT_TRUE(launches("convolve_directly", 0, 3, automatic));
  if (with_kokkos_kernels) {
    EXPECT_TRUE(launches("gather_patches", 2, 3, blas_gemm));
  } else {
    EXPECT_THROW(launches("", 2, 3, blas_gemm), std::invalid_argument);
  }
}

TEST_P(Conv2d, WorkspaceIsBounded) {
  const auto w = zeros<float>(1, 1, 31, 31);
  for (const Conv2dMethod method : methods()) {
    const auto x = zeros<float>(1, 1, simulated ? 50 : 110, 110);
    const bool tiles = method == Conv2dMethod::blas_gemm;
    const std::uint64_t most =
        record([&] { convolve(x, w, {.method = method}); }).bytes_under("karyon::conv2d::");
    const std::uint64_t buffers =
        uses_gpu_kernels() ? 0 : 420000 * Kokkos::DefaultHostExecutionSpace().concurrency();
    EXPECT_LE(most, sizeof(float) * (tiles ? (1 << 22) + 1024 : 64 * 962) + buffers);
  }
}

TEST_P(Conv2d, ANaNReachesOnlyItsOwnWindows) {
  Random random(5);
  const auto x = random_array<float>(random, -9, 9, 2, 2, 21, 37);
  x(0, 0, 0, 0) = x(0, 1, 10, 16) = x(1, 1, 20, 36) = NAN;
  const auto w = random_array<float>(random, 1, 9, 6, 1, 4, 3);
  for (const Boundary boundary : {Boundary::constant, Boundary::periodic}) {
    for (const Conv2dMethod method : methods()) {
      const Conv2dOptions options{.padding = {1, 1, 1, 1},
                                  .dilation = {1, 2},
                                  .groups = 2,
                                  .boundary = boundary,
                                  .method = method};
      EXPECT_TRUE(same(convolve(x, w, options), by_reference(x, w, options)));
    }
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
    for (const Conv2dMethod method : methods()) {
      EXPECT_TRUE(within(convolve(converted<double>(x), converted<double>(w), {.method = method}),
                         y, [&](std::size_t i) { return terms * 0x1p-53 * sums[i]; }));
    }
  }
}

}  // namespace
}  // namespace karyon::test
