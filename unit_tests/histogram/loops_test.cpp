// fill_with, and a filler of exact sums.
#include "histogram/model.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Loops : public OnEverySpace {};

KARYON_ON_EVERY_SPACE(Loops);

/// Index i adds i % 4 samples: each with a number, and with a second one if `Numbers` is 2.
template <class View, int Numbers>
struct AddSome {
  View x;

  template <class Add>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Add& add) const {
    for (int k = 0; k < i % 4; ++k) {
      if constexpr (Numbers == 0) add(x(i), k);
      if constexpr (Numbers == 1) add(x(i), k, static_cast<float>(i % 7 - 3));
      if constexpr (Numbers == 2) add(x(i), k, 1e9 + k, i % 7 - 3);
    }
  }
};

TEST_P(Loops, AddWhatAFillWould) {
  Random random(1);
  for (const auto& [bins, size] :
       {std::pair(5, 0), {7, 3}, {100, on_gpu() ? 2000003 : 30001}, {20000, 9000}}) {
    const Axis axis = any_axis(random, bins);
    const PeriodicAxis turns(2, 0, 2);
    const auto x = samples_around_edges<float>(random, axis, size);
    HistogramModel counted({axis, turns});
    HistogramModel weighted({axis, turns});
    for (int i = 0; i < size; ++i) {
      for (int k = 0; k < i % 4; ++k) {
        counted.add({x(i), 1.0 * k});
        weighted.add({x(i), 1.0 * k}, i % 7 - 3);
      }
    }
    with_space([&](const auto& exec) {
      const auto samples = place(exec, x);
      using View = decltype(samples.view());
      const std::int64_t count = std::ssize(x);
      for (const int samples_per_index : {1, 4}) {
        Histogram h(exec, axis, turns);
        h.fill_with(exec, count, AddSome<View, 0>{samples.view()}, {samples_per_index});
        EXPECT_TRUE(shown_counts(h) == counted.counts());
        for (const Summation summation : {Summation::rounded, Summation::exact}) {
          WeightedHistogram w(exec, axis, turns, {.summation = summation});
          w.fill_with(exec, count, AddSome<View, 1>{samples.view()}, {samples_per_index});
          EXPECT_TRUE(shown_sums(w) == weighted.sums);
        }
        Profile p(exec, axis, turns);
        p.fill_with(exec, count, AddSome<View, 2>{samples.view()}, {samples_per_index});
        EXPECT_TRUE(shown_counts(p) == weighted.sums.first);
      }
    });
  }
}

template <class Space>
void profile_a_ramp(const Space& exec, Profile<1, Space>& profile) {
  using Adder = typename Profile<1, Space>::Adder;
  profile.fill_with(
      exec, 9, KOKKOS_LAMBDA(std::int64_t i, const Adder& add) { add(i / 3, 1e9 + i * i); });
}

TEST_P(Loops, TakeALambda) {
  with_space([](const auto& exec) {
    Profile profile(exec, IntegerAxis(0, 1));
    profile_a_ramp(exec, profile);
    const auto mean = place(exec, dirty<double>(1));
    const auto variance = place(exec, dirty<double>(1));
    profile.moments(exec, mean.view(), variance.view());
    EXPECT_DOUBLE_EQ(mean.read()(0), 1e9 + 5.0 / 3);
    EXPECT_DOUBLE_EQ(variance.read()(0), 13.0 / 3);
    EXPECT_EQ(fetched(profile.overflow()), Sums{6});
  });
}

template <class Space>
void add_cancelling(const Space& exec, const typename WeightedHistogram<1, Space>::Filler& filler) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy(exec, 0, 30000), KOKKOS_LAMBDA(int i) {
        filler(360.0 * i + 200, i % 3 == 0 ? 1e100 : i % 3 == 1 ? 0.1 : -1e100);
      });
}

TEST_P(Loops, AFillerOfExactSumsIsExact) {
  with_space([](const auto& exec) {
    WeightedHistogram h(exec, PeriodicAxis(2, 0, 360), {.summation = Summation::exact});
    const auto filler = h.filler(exec);
    add_cancelling(exec, filler);
    h.collect(exec, filler);
    EXPECT_EQ(fetched(h.sums()), (Sums{0, 1000}));
  });
}

}  // namespace
}  // namespace karyon::test
