// Profile.
#include "histogram/model.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Profiles : public OnEverySpace {};

KARYON_ON_EVERY_SPACE(Profiles);

template <class Space>
std::pair<Sums, Sums> moments_of(const Space& exec, const Profile<1, Space>& profile) {
  const auto means = place(exec, dirty<double>(profile.axis().bins()), Layout::strided);
  const auto variances = place(exec, dirty<double>(profile.axis().bins()));
  profile.moments(exec, means.view(), variances.view());
  return {values(means.read()), values(variances.read())};
}

template <class Space>
auto doubles(const Space& exec, const Sums& numbers) {
  return place(exec, array_of<double>(numbers, numbers.size()));
}

TEST_P(Profiles, SmallCases) {
  with_space([](const auto& exec) {
    for (const HistogramMethod method : all_methods) {
      Profile p(exec, IntegerAxis(0, 4), {method, 99});
      p.fill(exec, doubles(exec, {0, 0, 0, 1, 3, 3, 7}).view(),
             doubles(exec, {1.7e9 - 1, 1.7e9, 1.7e9 + 1, -5, 0, NAN, 1}).view());
      EXPECT_EQ(fetched(p.cells()), (Sums{0, 3, 1, 0, 2, 1}));
      EXPECT_TRUE(same(moments_of(exec, p).first, Sums{1.7e9, -5, NAN, NAN}));
      EXPECT_TRUE(same(moments_of(exec, p).second, Sums{1, NAN, NAN, NAN}));

      // A weight of 0 leaves its sample out, and weights may cancel on the way.
      p.reset(exec);
      p.fill(exec, doubles(exec, {0, 0, 0, 1, 1, 2}).view(),
             doubles(exec, {infinity, 2, 8, 3, 5, 1}).view(),
             doubles(exec, {0, 1, 2, 1, -1, 0.1}).view());
      EXPECT_TRUE(same(moments_of(exec, p).first, Sums{6, NAN, 1, NAN}));
      EXPECT_TRUE(same(moments_of(exec, p).second, Sums{18, NAN, NAN, NAN}));
      p.restore(exec, p.snapshot(exec));
      p.fill(exec, doubles(exec, {1}).view(), place(exec, array_of<int>({6}, 1)).view());
      EXPECT_EQ(moments_of(exec, p).first[1], 4);
    }
  });
}

/// Each bin has its own offset and spread. With weights, it begins with a wild value of no weight
/// to speak of.
struct FarFromZero {
  Sums x;
  Sums values;
  Sums weights;
  Sums means;
  Sums variances;

  FarFromZero(Random& random, int bins, int size, bool weighted) {
    std::normal_distribution<double> normal;
    std::vector<std::vector<int>> members(bins);
    for (int i = 0; i < size; ++i) {
      const bool in_peak = i % 2 == 0 || i > size - 2000;  // the last are a run, as if sorted
      const int bin = i < 3 * bins ? i % bins : in_peak ? bins / 2 : pick(random, 0, bins - 1);
      const bool wild = weighted && i < bins;
      members[bin].push_back(i);
      x.push_back(bin);
      values.push_back(wild ? 0 : std::ldexp(1e9 + normal(random), bin % 40 - 20));
      weights.push_back(wild ? 1e-40 : weighted ? std::exp(normal(random) / 2) : 1);
    }
    for (const std::vector<int>& bin : members) {
      const auto sum = [&](const auto& term) {
        long double total = 0;
        for (const int i : bin) total += weights[i] * term(i);
        return total;
      };
      const long double total = sum([](int) { return 1.0L; });
      const long double near = values[bin.back()];
      const long double shift = sum([&](int i) { return values[i] - near; }) / total;
      means.push_back(static_cast<double>(near + shift));
      variances.push_back(
          static_cast<double>(sum([&](int i) { return std::pow(values[i] - near - shift, 2); }) /
                              (total - sum([&](int i) { return weights[i]; }) / total)));
    }
  }
};

TEST_P(Profiles, AreStableFarFromZero) {
  Random random(1);
  for (const auto& [bins, weighted] :
       {std::pair(1, true), {40, false}, {1500, true}, {2500, false}}) {
    const FarFromZero data(random, bins, 30000, weighted);
    with_space([&, axis = IntegerAxis(0, bins), has_weights = weighted](const auto& exec) {
      const auto x = doubles(exec, data.x);
      const auto numbers = doubles(exec, data.values);
      const auto weights = doubles(exec, data.weights);
      for (const HistogramMethod method : all_methods) {
        std::array halves{Profile(exec, axis, {method, 30000}),
                          Profile(exec, axis, {method, 30000})};
        for (int half = 0; half < 2; ++half) {
          const auto part = [&](const auto& all) {
            return Kokkos::subview(all.view(), std::pair(15000 * half, 15000 * (half + 1)));
          };
          if (has_weights) halves[half].fill(exec, part(x), part(numbers), part(weights));
          if (!has_weights) halves[half].fill(exec, part(x), part(numbers));
        }
        halves[0].merge(exec, halves[1]);
        const auto [means, variances] = moments_of(exec, halves[0]);
        EXPECT_TRUE(
            within(means, data.means, [&](std::size_t k) { return 0x1p-52 * data.means[k]; }));
        EXPECT_TRUE(within(variances, data.variances,
                           [&](std::size_t k) { return 1e-9 * data.variances[k]; }));
      }
    });
  }
}

TEST_P(Profiles, OfManyBinsTakeTwoLevels) {
  Random random(2);
  for (const bool weighted : {false, true}) {
    const FarFromZero data(random, 70000, 1 << 18, weighted);
    with_space([&](const auto& exec) {
      Profile p(exec, IntegerAxis(0, 70000));
      const Events events = record([&] {
        const auto x = doubles(exec, data.x);
        const auto numbers = doubles(exec, data.values);
        if (weighted) p.fill(exec, x.view(), numbers.view(), doubles(exec, data.weights).view());
        if (!weighted) p.fill(exec, x.view(), numbers.view());
      });
      EXPECT_TRUE(events.launched("karyon::histogram::sort_tiles"));
      const auto [means, variances] = moments_of(exec, p);
      EXPECT_TRUE(
          within(means, data.means, [&](std::size_t k) { return 0x1p-52 * data.means[k]; }));
      EXPECT_TRUE(within(variances, data.variances,
                         [&](std::size_t k) { return 1e-6 * data.variances[k]; }));
    });
  }
}

TEST_P(Profiles, TakeMaskedFieldsOnTwoAxes) {
  with_space([](const auto& exec) {
    const auto x = place(exec, array_of<float>({0, 0, 0, 1, 1, 5}, 2, 3), Layout::padded);
    const auto numbers =
        place(exec, array_of<std::int16_t>({1, 3, 99, 4, 8, 2}, 2, 3), Layout::left);
    const auto mask = place(exec, array_of<bool, int>({1, 1, 0, 1, 1, 1}, 2, 3));
    Profile p(exec, UniformAxis(2, 0, 2), UniformAxis(1, 0, 9));
    p.fill(exec, x.view(), x.view(), numbers.view(), where(mask.view()));
    const auto means = place(exec, dirty<double>(2, 1), Layout::left);
    const auto variances = place(exec, dirty<double>(2, 1));
    p.moments(exec, means.view(), variances.view());
    EXPECT_EQ(fetched(p.counts()), (Sums{2, 2}));
    EXPECT_EQ(fetched(p.overflow()), (Sums{1, 0}));
    EXPECT_EQ(values(means.read()), (Sums{2, 6}));
    EXPECT_EQ(values(variances.read()), (Sums{2, 8}));
  });
}

}  // namespace
}  // namespace karyon::test
