// karyon-perf's sweep: what it prints, and its command line.
#include <set>

#include "histogram/shape.hpp"
#include "perf/options.hpp"
#include "support/programs.hpp"
#include "volterra/shape.hpp"

namespace karyon::test {

namespace {

class AlwaysWrong : public check::Workload {
  void reset() override {}
  void run() override {}
  [[nodiscard]] double error() const override { return 3; }
};

TEST(Sweep, NamesTheTenWorstShapesWithTheirKernelsAndCommands) {
  const check::Sweep sweep{&check::family_named("polynomial", "the test"), 7, 12, 1 << 14};
  std::ostringstream out;
  std::ostringstream progress;
  ASSERT_TRUE(check::run_sweep(sweep, {1e9, 1e9, 1e9, 1e9}, out, progress));
  EXPECT_TRUE(out.str().starts_with("polynomial, seed 7: the median score of 12 shapes is "));
  int named = 0;
  for (int number = 0; number < sweep.shapes; ++number) {
    const std::string command =
        check::text("karyon-perf --sweep=polynomial --seed=7 --shape=", number, "\n");
    if (contains(out.str(), sweep.shape(number).name + "\n" + std::string(32, ' ') + command))
      ++named;
  }
  EXPECT_EQ(named, 10);
  EXPECT_TRUE(contains(progress.str(), "  schoolbook  "));
}

TEST(Sweep, ReportsAWrongResult) {
  const check::Family family{
      "wrong", nullptr, [](check::Draw&) -> check::WorkloadEntry {
        return {"wrong", "name", check::Size::full, [] { return std::make_unique<AlwaysWrong>(); }};
      }};
  std::ostringstream out;
  EXPECT_FALSE(check::run_sweep({&family, 1, 1}, {1e9, 1e9, 1e9, 1e9}, out, out));
  EXPECT_TRUE(
      contains(out.str(), "wrong result, off by 3: name\n" + std::string(32, ' ') + "karyon-perf"));
}

TEST(Sweep, AShapeDependsOnItsSeedAndNumberAlone) {
  for (const check::Family& family : check::families()) {
    std::set<std::string> names;
    for (int seed = 1; seed <= 5; ++seed) {
      const check::Sweep sweep{&family, seed, 200};
      names.insert({sweep.shape(3).name, sweep.shape(4).name, sweep.shape(3).name});
    }
    EXPECT_EQ(names.size(), 10U) << family.name;
  }
}

TEST(Sweep, WeightsRepeatAsTheirSamplesDo) {
  for (const auto distribution : {check::Distribution::sorted, check::Distribution::normal}) {
    const check::HistogramShape shape{.size = (1 << 20) + 99,
                                      .bins = 5,
                                      .distribution = distribution,
                                      .keeps = check::Keeps::weights};
    const auto workload = check::histogram_entry<float>(check::Size::full, shape).make();
    workload->run();
    EXPECT_LE(workload->error(), workload->tolerance);
  }
}

TEST(Sweep, TheLimitOfAFilterCountsEachDistinctProductOnce) {
  EXPECT_EQ((check::VolterraShape{.samples = 0, .d = 10}).products(), 220);
  EXPECT_EQ((check::VolterraShape{.samples = 0, .d = 10, .series = true}).products(),
            220 + 55 + 10);
  EXPECT_EQ((check::VolterraShape{.samples = 0, .d = 10, .baseband = true}).products(), 550);
  EXPECT_EQ((check::VolterraShape{.samples = 0, .d = 3, .order = 2, .delay = {0, 1}}).products(),
            8);
}

perf::Options options_of(std::vector<std::string> words) {
  words.insert(words.begin(), "karyon-perf");
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  int argc = static_cast<int>(words.size());
  return perf::take_options(argc, argv.data());
}

TEST(Sweep, RefusesAWrongCommandLine) {
  const check::Sweep sweep =
      options_of({"--seed=9", "--kokkos-num-threads=1", "--sweep=conv2d"}).sweep();
  EXPECT_STREQ(sweep.family->name, "conv2d");
  EXPECT_EQ(sweep.seed, 9);
  EXPECT_EQ(sweep.shapes, 200);
  for (const char* flag :
       {"--sweep=fft", "--sweep", "--seed", "--seed=1x", "--shapes=0", "--shape=-1", "--tenfold"})
    EXPECT_THROW(options_of({"--sweep=conv2d", flag}), std::invalid_argument) << flag;
  EXPECT_THROW(options_of({"--seed=1"}), std::invalid_argument);
}

}  // namespace

}  // namespace karyon::test
