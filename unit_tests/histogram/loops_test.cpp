// fill_with, and fillers whose threads meet in few cells.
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

/// Neighbouring threads take either filler, or none.
template <class Filler, class View, bool Weighted>
struct AddToEither {
  Kokkos::Array<Filler, 2> fillers;
  View samples;  ///< a filler's number, a coordinate and a weight

  KOKKOS_FUNCTION void operator()(int i) const {
    const auto which = static_cast<int>(samples(i, 0));
    if (which > 1) return;
    if constexpr (Weighted) fillers[which](samples(i, 1), samples(i, 2));
    if constexpr (!Weighted) fillers[which](samples(i, 1));
  }
};

template <bool Weighted, class Space, class Accumulating, class View>
void add_to_either(const Space& exec, std::array<Accumulating, 2>& pair, const View& samples) {
  const AddToEither<typename Accumulating::Filler, View, Weighted> kernel{
      {pair[0].filler(exec), pair[1].filler(exec)}, samples};
  Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, samples.extent_int(0)), kernel);
  for (const int k : {0, 1}) pair[k].collect(exec, kernel.fillers[k]);
}

TEST_P(Loops, ThreadsThatMeetInACellKeepTheirOwnTerms) {
  Random random(2);
  for (const auto& [bins, choices] : {std::pair(1, 1), {1, 2}, {3, 3}, {9, 1}}) {
    const IntegerAxis axis(0, bins);
    auto samples = dirty<double>(5001, 3);
    std::vector counted(2, HistogramModel({axis}));
    std::vector weighted = counted;
    for (int i = 0; i < 5001; ++i) {
      const int which = pick(random, 0, choices - 1);
      samples(i, 0) = which;
      samples(i, 1) = pick(random, 0, bins - 1);
      samples(i, 2) = pick(random, -40, 40) / 4.0;  // a limb ends at 4
      if (which > 1) continue;
      counted[which].add({samples(i, 1)});
      weighted[which].add({samples(i, 1)}, samples(i, 2));
    }
    with_space([&](const auto& exec) {
      const auto placed = place(exec, samples);
      std::array counts{Histogram(exec, axis), Histogram(exec, axis)};
      add_to_either<false>(exec, counts, placed.view());
      for (const int k : {0, 1}) EXPECT_TRUE(shown_counts(counts[k]) == counted[k].counts());
      for (const Summation summation : {Summation::rounded, Summation::exact}) {
        std::array sums{WeightedHistogram(exec, axis, {.summation = summation}),
                        WeightedHistogram(exec, axis, {.summation = summation})};
        add_to_either<true>(exec, sums, placed.view());
        for (const int k : {0, 1}) EXPECT_TRUE(shown_sums(sums[k]) == weighted[k].sums);
      }
    });
  }
}

}  // namespace
}  // namespace karyon::test
