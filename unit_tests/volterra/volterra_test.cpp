// One kernel, on one signal.
#include <karyon/reference/volterra.hpp>
#include <karyon/volterra.hpp>

#include <numeric>

#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Volterra : public OnEverySpace {
 protected:
  template <class Kernel>
  static std::size_t memory_of(const Kernel& kernel) {
    std::size_t memory = 0;
    for (std::size_t axis = 0; axis < Kernel::rank; ++axis)
      memory = std::max(memory, kernel.extent(axis));
    return memory;
  }

  template <class Signal, class Kernel>
  static std::size_t valid_length(const Signal& x, const Kernel& kernel) {
    return x.size() + 1 - std::min(memory_of(kernel), x.size() + 1);
  }

  template <class Signal, class Kernel, class T = typename Signal::value_type>
  static std::vector<T> filter(const Signal& x, const Kernel& kernel,
                               Layout layout = Layout::right) {
    std::vector<T> y;
    with_space([&](const auto& exec) {
      const auto output = place(exec, dirty<T>(valid_length(x, kernel)), layout);
      volterra(exec, place(exec, x, layout).view(), place(exec, kernel, layout).view(),
               output.view());
      y = values(output.read());
    });
    return y;
  }

  template <class Signal, class Kernel>
  static std::vector<double> by_reference(const Signal& x, const Kernel& kernel) {
    const auto y = zeros<double>(valid_length(x, kernel));
    reference::volterra(x, kernel, y);
    return values(y);
  }

  /// The bound in docs/volterra.md.
  template <class Signal, class Kernel, class Expected>
  static testing::AssertionResult within_bound(const Signal& x, const Kernel& kernel,
                                               const Expected& y) {
    const auto m = static_cast<double>(memory_of(kernel));
    const double factor =
        (m * m + 16) * std::numeric_limits<typename Signal::value_type>::epsilon() / 2;
    const auto sums = by_reference(magnitudes(x), magnitudes(kernel));
    return within(filter(x, kernel), y, [&](std::size_t n) { return factor * sums[n]; });
  }

  /// Small whole numbers, whose sums are exact in any order.
  template <class... Extents>
  static void expect_exact(Random& random, int length, Extents... extents) {
    const auto x = random_array<double>(random, -2, 2, length);
    const auto kernel = random_array<double>(random, -3, 3, extents...);
    const auto y = by_reference(x, kernel);
    SCOPED_TRACE(testing::PrintToString(std::vector{length, extents...}));
    EXPECT_TRUE(same(filter(x, kernel, any_layout(random)), y));
    EXPECT_TRUE(same(filter(converted<float>(x), converted<float>(kernel), any_layout(random)), y));
  }

  /// As NumPy's legacy generator draws uniform(-1, 1).
  template <class... Extents>
  static auto draw(std::mt19937& random, Extents... extents) {
    return mapped<double>(zeros<double>(extents...), [&](double) {
      const auto high = static_cast<double>(random() >> 5);
      return -1 + 2 * (high * 0x1p26 + static_cast<double>(random() >> 6)) / 0x1p53;
    });
  }
};

KARYON_ON_EVERY_SPACE(Volterra);

TEST_P(Volterra, SmallCases) {
  using Output = std::vector<double>;
  EXPECT_EQ(filter(counting<double>(0, 5), counting<double>(0, 2, 2, 2)),
            (Output{0, 63, 350, 1029}));
  EXPECT_EQ(filter(counting<double>(1, 5), counting<double>(1, 2, 3)), (Output{86, 193, 342}));
  EXPECT_EQ(filter(counting<double>(1, 5), counting<double>(1, 1, 2, 3)), (Output{258, 772, 1710}));
}

TEST_P(Volterra, SeededDraws) {
  std::mt19937 random(0);
  const auto x = draw(random, 8);
  const std::vector y{-0.06169884272830884, -0.07237074429510643, 0.08575765981697046,
                      -0.03845543816519982, 0.3739623626144291};
  EXPECT_TRUE(within(filter(x, draw(random, 4, 4, 4)), y, [](std::size_t) { return 1e-15; }));

  random.seed(0);
  const auto longer = draw(random, 500);
  const auto outputs = filter(longer, draw(random, 20, 20, 20));
  EXPECT_EQ(outputs.size(), 481U);
  EXPECT_NEAR(std::accumulate(outputs.begin(), outputs.end(), 0.0), -135.8448081001209, 1e-11);
}

TEST_P(Volterra, MatchesTheReferenceForEachMemory) {
  Random random(1);
  for (const int d : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 30, 50}) {
    for (const int length : {d - 1, d, d + pick(random, 1, d > 20 ? 150 : 700)})
      expect_exact(random, length, d, d, d);
  }
  expect_exact(random, 131, 128, 128, 128);
}

TEST_P(Volterra, MatchesTheReferenceOnLongSignals) {
  Random random(2);
  expect_exact(random, on_gpu() ? 1000003 : 20011, 5, 5, 5);
  expect_exact(random, on_gpu() ? 30011 : 1009, 17, 17, 17);
}

TEST_P(Volterra, MatchesTheReferenceForAnyExtents) {
  Random random(3);
  for (int trial = 0; trial < 30; ++trial) {
    const auto extent = [&] { return pick(random, 1, 20); };
    const std::array sizes{pick(random, 0, 200), extent(), extent(), extent()};
    expect_exact(random, sizes[0], sizes[1]);
    expect_exact(random, sizes[0], sizes[1], sizes[2]);
    expect_exact(random, sizes[0], sizes[1], sizes[2], sizes[3]);
  }
  expect_exact(random, 1100, 2, 1, 1000);
  expect_exact(random, 10, 3, 0, 2);
}

TEST_P(Volterra, KeepsItsErrorBoundAndRepeats) {
  Random random(4);
  for (const int d : {3, 20}) {
    const auto x = random_array<float>(random, -1.0, 1.0, 500);
    const auto kernel = random_array<float>(random, -1.0, 1.0, d, d, d);
    EXPECT_TRUE(within_bound(x, kernel, by_reference(x, kernel)));
    EXPECT_EQ(filter(x, kernel), filter(x, kernel));
    const auto thirds = mapped<double>(kernel, [](double k) { return k / 3; });
    const auto in_double = [&] { return filter(converted<double>(x), thirds); };
    EXPECT_TRUE(within_bound(converted<double>(x), thirds, by_reference(x, thirds)));
    EXPECT_EQ(in_double(), in_double());
  }
}

TEST_P(Volterra, ANaNReachesOnlyItsOwnWindows) {
  Random random(5);
  for (const int d : {1, 3, 9, 14, 22}) {
    const auto x = random_array<double>(random, -2, 2, 300);
    x(0) = x(150) = x(299) = NAN;
    const auto kernel = random_array<double>(random, 1, 3, d, (d + 1) / 2, d);
    EXPECT_TRUE(same(filter(x, kernel), by_reference(x, kernel))) << d;
  }
}

TEST_P(Volterra, ReachesEachAlgorithm) {
  const auto launches = []<class Kernel>(const std::string& step, int length,
                                         const Kernel& kernel) {
    const auto x = zeros<typename Kernel::value_type>(length);
    return record([&] { filter(x, kernel); }).launched("karyon::volterra::" + step);
  };
  const bool gpu = uses_gpu_kernels();
  EXPECT_TRUE(launches("filter_rows", 200, zeros<float>(20, 20, 20)));
  EXPECT_TRUE(launches("filter_plainly", 21, zeros<float>(20, 20, 20)));
  EXPECT_EQ(launches("add_parts", 200, zeros<float>(20, 20, 20)), gpu);
  EXPECT_EQ(launches("filter_unrolled", 200, zeros<float>(4, 4, 4)), gpu);
  EXPECT_EQ(launches("filter_across_channels", 20, zeros<float>(4, 4, 4)), gpu);
  EXPECT_EQ(launches("filter_tiles", 200, zeros<double>(30, 30, 30)),
            gpu && gpu_limits().matrix_instruction);
}

TEST_P(Volterra, RealAmplifier) {
  KARYON_NEEDS_DATA();
  const auto x = real_data<double, 1>("volterra/amplifier_x");
  const auto y = [](const char* order) {
    return real_data<double, 1>(std::string("volterra/amplifier_y") + order);
  };
  EXPECT_TRUE(within_bound(x, real_data<double, 1>("volterra/amplifier_k1"), y("1")));
  EXPECT_TRUE(within_bound(x, real_data<double, 2>("volterra/amplifier_k2"), y("2")));
  EXPECT_TRUE(within_bound(x, real_data<double, 3>("volterra/amplifier_k3"), y("3")));
}

}  // namespace
}  // namespace karyon::test
