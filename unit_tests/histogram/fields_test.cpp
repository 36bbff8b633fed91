// Flow cells, periodic axes, and samples of every rank, with masks and several weights.
#include "histogram/model.hpp"
#include "support/back_ends.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Fields : public OnEverySpace {};

KARYON_ON_EVERY_SPACE(Fields);

template <class T, class Flat, class... Extents>
auto reshaped(const Flat& flat, Extents... extents) {
  return array_of<T>(values(flat), extents...);
}

TEST_P(Fields, EveryRowAndColumnHasFlowCells) {
  with_space([](const auto& exec) {
    Histogram h(exec, UniformAxis(2, 0, 2), UniformAxis(2, 0, 2));
    const auto cells = h.cells();
    h.fill(exec, place(exec, array_of<double>({-1, -1, 3, 0.5, -1, 1}, 6)).view(),
           place(exec, array_of<double>({-1, 0.5, -1, 3, NAN, NAN}, 6)).view());
    EXPECT_EQ(fetched(cells), (Counts{1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0}));
    EXPECT_EQ(shown_counts(h).misses, (Counts{3, 0, 1, 1, 0, 1}));
  });
}

TEST_P(Fields, APeriodicAxisWrapsBeforeItBins) {
  with_space([](const auto& exec) {
    const auto cells_of = [&](const Axis& axis, const std::vector<double>& x) {
      Histogram h(exec, axis);
      h.fill(exec, place(exec, array_of<double>(x, x.size())).view());
      Counts found = fetched(h.cells());
      found.push_back(fetched(h.nan())[0]);
      return found;
    };
    const PeriodicAxis degrees(4, 0, 360);
    EXPECT_EQ(cells_of(degrees, {-90, 360, 450, 719.5, -1e-30}), (Counts{0, 1, 1, 0, 3, 0, 0}));
    EXPECT_EQ(cells_of(degrees, {std::nextafter(-90.0, -99), 0x1p60 * 360, infinity, NAN}),
              (Counts{0, 1, 0, 1, 0, 0, 2}));
    EXPECT_EQ(cells_of(PeriodicAxis(3, 0.1, 0.7), {0.7, 0.0, 1.0}), (Counts{0, 1, 1, 1, 0, 0}));
    EXPECT_EQ(cells_of(PeriodicAxis(2, -1, 1), {1, -1.5, 5.5, -0.0}), (Counts{0, 2, 2, 0, 0}));
    EXPECT_EQ(cells_of(PeriodicAxis(2, 1001, 1005), {0, -1, 2, 1006}), (Counts{0, 2, 2, 0, 0}));

    const auto counts = place(exec, dirty<std::uint64_t>(4));
    histogram(exec, place(exec, array_of<std::int8_t>({-90, -91, 100}, 3)).view(), degrees,
              counts.view());
    EXPECT_EQ(values(counts.read()), (Counts{0, 1, 1, 1}));
  });
}

/// Three coordinates, a mask and weights, on a field of rank 4.
struct RandomField {
  std::array<int, 4> shape;
  int size = shape[0] * shape[1] * shape[2] * shape[3];
  std::vector<Axis> axes;
  Array<float, 1> x;
  Array<double, 1> y;
  Array<std::int32_t, 1> z;
  Array<bool, 1> mask;
  Array<float, 1> weights;

  RandomField(Random& random, std::array<int, 4> extents, int most_bins)
      : shape(extents),
        axes{any_axis(random, pick(random, 1, most_bins)),
             any_axis(random, pick(random, 1, most_bins)),
             PeriodicAxis(pick(random, 1, 8), -8, 24)},
        x(samples_around_edges<float>(random, axes[0], size)),
        y(samples_around_edges<double>(random, axes[1], size)),
        z(random_array<std::int32_t>(random, -999, 999, size)),
        mask(converted<bool>(random_array<int>(random, 0, 3, size))),
        weights(mapped<float>(random_array<int>(random, 0, 1, size),
                              [](int bit) { return 2 * bit - 1; })) {}

  template <class Space, class Flat>
  auto placed(const Space& exec, const Flat& flat, Layout layout) const {
    using T = typename Flat::value_type;
    return place(exec, Array<T, 4>(flat.data(), shape[0], shape[1], shape[2], shape[3]), layout);
  }
};

TEST_P(Fields, AnyLayoutAndMaskMatchesTheModel) {
  Random random(1);
  // The last ones touch few of their cells.
  for (const auto& [shape, most_bins] :
       std::vector<std::pair<std::array<int, 4>, int>>{{{3, 5, 7, 61}, 6},
                                                       {{40, 1, 33, 3}, 30},
                                                       {{2, 3, 2, 1000}, 60},
                                                       {{4, 0, 2, 2}, 3},
                                                       {{1, 1, 1, 1}, 2},
                                                       {{2, 1, 3, 5}, 90},
                                                       {{1, 7, 1, 1}, 90}}) {
    const RandomField field(random, shape, most_bins);
    HistogramModel model(field.axes);
    for (int i = 0; i < 2 * field.size; ++i) {
      const int k = i / 2;
      if (i % 2 == 0 || field.mask(k))
        model.add({field.x(k), field.y(k), 1.0 * field.z(k)}, field.weights(k));
    }
    with_space([&](const auto& exec) {
      for (const HistogramMethod method : all_methods) {
        const Layout layout = any_layout(random);
        const auto x = field.placed(exec, field.x, layout);
        const auto y = field.placed(exec, field.y, layout);
        const auto z = field.placed(exec, field.z, any_layout(random));
        const auto mask = field.placed(exec, field.mask, any_layout(random));
        const auto weights = field.placed(exec, field.weights, layout);
        const auto& axes = field.axes;
        const bool exact = method != HistogramMethod::scratch && pick(random, 0, 1) == 0;
        const HistogramOptions options{method, 4000, exact ? Summation::exact : Summation::rounded};
        Histogram counted(exec, axes[0], axes[1], axes[2], options);
        counted.fill(exec, x.view(), y.view(), z.view());
        counted.fill(exec, x.view(), y.view(), z.view(), where(mask.view()));
        EXPECT_TRUE(shown_counts(counted) == model.counts());
        WeightedHistogram weighted(exec, axes[0], axes[1], axes[2], options);
        weighted.fill(exec, x.view(), y.view(), z.view(), weights.view());
        weighted.fill(exec, x.view(), y.view(), z.view(), weights.view(), where(mask.view()));
        EXPECT_TRUE(shown_sums(weighted) == model.sums);
      }
    });
  }
}

TEST_P(Fields, OneShotCallsTakeFields) {
  Random random(2);
  const auto field = random_array<float>(random, -3.0, 5.0, 9, 41, 70);
  const Array<float, 1> flat(field.data(), field.size());
  const auto [least, greatest] = std::ranges::minmax(values(flat));
  with_space([&, expected = UniformAxis(50, least, greatest)](const auto& exec) {
    for (const Layout layout : all_layouts) {
      const auto samples = place(exec, field, layout);
      const UniformAxis axis = fit_axis(exec, samples.view(), 50);
      EXPECT_EQ(axis.edges(), expected.edges());
      const auto counts = place(exec, dirty<std::uint64_t>(50));
      histogram(exec, samples.view(), axis, counts.view());
      EXPECT_EQ(values(counts.read()), reference_counts(flat, axis));
    }
  });
}

TEST_P(Fields, SixAxesMatchTheModel) {
  Random random(3);
  constexpr int size = 9000;
  const std::vector<Axis> axes{{2, -1, 1}, {3, -1, 1}, {1, -2, 2},
                               {2, 0, 9},  {4, -2, 0}, {2, -1, 1}};
  const auto x = random_array<float>(random, -1.5, 1.5, 6, size);
  for (int i = 0; i < size; i += 50) x(pick(random, 0, 5), i) = NAN;
  HistogramModel model(axes);
  for (int i = 0; i < size; ++i) model.add({x(0, i), x(1, i), x(2, i), x(3, i), x(4, i), x(5, i)});
  with_space([&](const auto& exec) {
    const auto all = place(exec, x);
    const auto row = [&](int d) { return Kokkos::subview(all.view(), d, Kokkos::ALL); };
    for (const HistogramMethod method : all_methods) {
      Histogram h(exec, axes[0], axes[1], axes[2], axes[3], axes[4], axes[5], {method, size});
      h.fill(exec, row(0), row(1), row(2), row(3), row(4), row(5));
      EXPECT_TRUE(shown_counts(h) == model.counts());
    }
  });
}

/// A masked field with several weights for each sample, and its sums. Masked weights are NaN.
template <class T>
struct ManyWeights {
  static constexpr int line = 37;

  Axis axis;
  Array<T, 2> x;
  Array<bool, 2> mask;
  Array<float, 3> weights;
  HistogramModel model;

  ManyWeights(Random& random, int bins, int each, int lines)
      : axis(any_axis(random, bins)),
        x(reshaped<T>(samples_around_edges<T>(random, axis, lines * line), lines, line)),
        mask(converted<bool>(random_array<int>(random, 0, 5, lines, line))),
        weights(converted<float>(random_array<int>(random, -9, 9, lines, line, each))),
        model({axis}, each) {
    for (int i = 0; i < lines * line * each; ++i) {
      const std::vector<double> sample(1, x.data()[i / each]);
      if (mask.data()[i / each]) model.add(sample, weights.data()[i], i % each);
      if (!mask.data()[i / each]) weights.data()[i] = NAN;
    }
  }

  /// Returns what the fill launched.
  template <class Weight, class Space>
  Events expect_sums(const Space& exec, Random& random, HistogramOptions options,
                     Layout layout) const {
    options.weights_per_sample = weights.extent_int(2);
    MultiWeightHistogram h(exec, axis, options);
    Events events = record([&] {
      h.fill(exec, place(exec, x, any_layout(random)).view(),
             place(exec, converted<Weight>(weights), layout).view(),
             where(place(exec, mask, any_layout(random)).view()));
    });
    EXPECT_TRUE(shown_sums(h) == model.sums) << options.weights_per_sample;
    return events;
  }
};

TEST_P(Fields, ManyWeightsAreEachSummed) {
  Random random(4);
  for (const auto& [bins, each, lines] :
       {std::array{100, 32, 50}, {3, 1, 9}, {700, 5, 130}, {9000, 3, 1}}) {
    const ManyWeights<float> field(random, bins, each, lines);
    with_space([&](const auto& exec) {
      for (int k = 0; k < 4; ++k)
        field.expect_sums<double>(
            exec, random,
            {all_methods[k], 4000, k % 2 == 0 ? Summation::exact : Summation::rounded},
            all_layouts[k]);
    });
  }
}

TEST_P(Fields, ManyWeightsInManyCellsAreSummedInRuns) {
  Random random(6);
  for (const auto& [bins, each, lines] :
       {std::array{1, 16, 120}, {40, 75, 70}, {3000, 2, 300}, {900, 7, 61}, {50, 3, 9}}) {
    const ManyWeights<double> field(random, bins, each, lines);
    // Fewer than 16 weights take a table if it holds their cells, at 20 bytes each.
    const bool in_runs =
        uses_gpu_kernels() &&
        (each >= 16 || std::size_t{20} * bins * each > gpu_limits().scratch_bytes_for(256));
    with_space([&](const auto& exec) {
      EXPECT_EQ(field.expect_sums<float>(exec, random, {}, Layout::right)
                    .launched("karyon::histogram::sum_variations"),
                in_runs);
      for (const Layout layout : all_layouts) field.expect_sums<double>(exec, random, {}, layout);
    });
  }
}

TEST_P(Fields, HostThreadsOwnTheCellsOfManyWeights) {
  if (uses_gpu_kernels()) GTEST_SKIP() << "a GPU sums them in runs";
  Random random(7);
  const ManyWeights<float> field(random, 70000, 19, 300);
  with_space([&](const auto& exec) {
    for (const Layout layout : all_layouts) {
      EXPECT_TRUE(field.expect_sums<float>(exec, random, {.samples_per_fill = 0}, layout)
                      .launched("karyon::histogram::sum_own_cells"));
    }
  });
}

TEST_P(Fields, BytesInManyBinsAreCountedByValue) {
  Random random(9);
  const int lines = uses_gpu_kernels() ? 1100 : 20;
  const auto x = random_array<std::int8_t>(random, -128, 127, lines, 1000);
  const auto mask = converted<bool>(random_array<int>(random, 0, 5, lines, 1000));
  const auto flat = reshaped<std::uint8_t>(x, x.size());
  for (const Axis& axis :
       {Axis(5000, -100, 90), Axis(PeriodicAxis(70001, 3.5, 40)), Axis(LogAxis(40000, 1, 200))}) {
    HistogramModel model({axis});
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (mask.data()[i]) model.add({1.0 * x.data()[i]});
    }
    with_space([&](const auto& exec) {
      Histogram h(exec, axis);
      const Events events = record([&] {
        h.fill(exec, place(exec, x, Layout::padded).view(), where(place(exec, mask).view()));
      });
      EXPECT_TRUE(events.launched("karyon::histogram::add_byte_counts"));
      EXPECT_TRUE(shown_counts(h) == model.counts());
      const auto counts = place(exec, dirty<std::uint64_t>(axis.bins()), Layout::strided);
      histogram(exec, place(exec, flat).view(), axis, counts.view());
      EXPECT_EQ(values(counts.read()), reference_counts(flat, axis));
      const auto rows = reshaped<std::uint8_t>(x, 2, x.size() / 2);
      const auto by_row = place(exec, dirty<std::uint64_t>(2, axis.bins()), Layout::left);
      histogram_rows(exec, place(exec, rows, Layout::left).view(), axis, by_row.view());
      const auto expected = zeros<std::uint64_t>(2, axis.bins());
      for (int row = 0; row < 2; ++row)
        std::ranges::copy(reference_counts(Kokkos::subview(rows, row, Kokkos::ALL), axis),
                          &expected(row, 0));
      EXPECT_EQ(values(by_row.read()), values(expected));
    });
  }
}

TEST_P(Fields, BytesAreBinnedByATable) {
  Random random(7);
  const int size = uses_gpu_kernels() ? 1 << 20 : 1 << 14;
  const auto x = random_array<std::int8_t>(random, -128, 127, size);
  const auto y = random_array<std::uint8_t>(random, 0, 255, size);
  const auto z = random_array<float>(random, -1.0, 9.0, size);
  const std::vector<Axis> axes{
      VariableAxis({-100, -3.5, 0, 1, 77}), PeriodicAxis(7, 20, 90), {3, 0, 8}};
  for (int i = 0; i < size; i += 99) z(i) = NAN;
  HistogramModel model(axes);
  for (int i = 0; i < size; ++i) model.add({1.0 * x(i), 1.0 * y(i), z(i)});
  const auto rows = reshaped<std::int8_t>(x, 2, size / 2);
  Counts by_row;
  for (int row = 0; row < 2; ++row) {
    for (const auto count : reference_counts(Kokkos::subview(rows, row, Kokkos::ALL), axes[0]))
      by_row.push_back(count);
  }
  with_space([&](const auto& exec) {
    const auto xs = place(exec, x, Layout::strided);
    const auto ys = place(exec, y);
    const auto zs = place(exec, z);
    Histogram h(exec, axes[0], axes[1], axes[2]);
    EXPECT_TRUE(record([&] {
                  h.fill(exec, xs.view(), ys.view(), zs.view());
                }).launched("karyon::histogram::bin_bytes"));
    EXPECT_TRUE(shown_counts(h) == model.counts());
    const auto cube = place(exec, dirty<std::uint64_t>(4, 7, 3));
    histogram(exec, xs.view(), axes[0], ys.view(), axes[1], zs.view(), axes[2], cube.view());
    EXPECT_EQ(values(cube.read()), model.counts().bins);
    const auto counts = place(exec, dirty<std::uint64_t>(2, 4));
    histogram_rows(exec, place(exec, rows).view(), axes[0], counts.view());
    EXPECT_EQ(values(counts.read()), by_row);
  });
}

/// The host wraps on vectors, and the model one sample at a time.
TEST_P(Fields, PeriodicSamplesBesideEdgesOfOtherPeriodsMatchTheModel) {
  Random random(8);
  for (int trial = 0; trial < 30; ++trial) {
    const double lo = pick(random, -300, 300) / (trial % 3 == 0 ? 4.0 : 97.0);
    const double period = pick(random, 1, 200) / (trial % 2 == 0 ? 8.0 : 31.0);
    const Axis axis = PeriodicAxis(pick(random, 1, 9), lo, lo + period);
    const auto x = samples_around_edges<double>(random, axis, 1000);
    for (int i = 0; i < 1000; ++i) x(i) += pick(random, -3, 3) * period;
    HistogramModel model({axis});
    for (const double sample : values(x)) model.add({sample});
    with_space([&](const auto& exec) {
      Histogram h(exec, axis);
      h.fill(exec, place(exec, x).view());
      EXPECT_TRUE(shown_counts(h) == model.counts()) << trial;
    });
  }
}

/// Most of them are in few of the cells, which is all that a GPU's tables then hold.
TEST_P(Fields, PeakedSamplesInManyBinsAreAllCounted) {
  Random random(5);
  const int size = on_gpu() ? 9000001 : 300001;
  const auto x = zeros<float>(size);
  std::normal_distribution<float> normal;
  for (int i = 0; i < size; ++i) x(i) = i % 3 == 0 ? normal(random) : 0.7F;
  with_space([&](const auto& exec) {
    for (const int bins : {65536, 65537}) {
      const UniformAxis axis(bins, -6, 6);
      const auto counts = place(exec, dirty<std::uint64_t>(bins), Layout::strided);
      const auto samples = place(exec, x);
      const Events events = record([&] { histogram(exec, samples.view(), axis, counts.view()); });
      EXPECT_EQ(events.launched("karyon::histogram::survey"), uses_gpu_kernels());
      EXPECT_TRUE(values(counts.read()) == reference_counts(x, axis));
    }
  });
}

/// Two neighbouring cells share a word on a GPU, and each has more samples than half a word counts.
TEST_P(Fields, SmallCountersCarry) {
  const int size = on_gpu() ? 1 << 27 : 3 << 20;
  const auto x = zeros<std::int16_t>(size);
  for (int i = 0; i < size; ++i) x(i) = static_cast<std::int16_t>(i % 7 < 4 ? 0 : 1);
  Counts expected(20000);
  expected[1] = std::count(x.data(), x.data() + size, 1);
  expected[0] = size - expected[1];
  with_space([&](const auto& exec) {
    const auto samples = Kokkos::create_mirror_view_and_copy(exec, x);
    const auto counts = place(exec, dirty<std::uint64_t>(20000));
    histogram(exec, samples, IntegerAxis(0, 20000), counts.view());
    EXPECT_TRUE(values(counts.read()) == expected);
  });
}

}  // namespace
}  // namespace karyon::test
