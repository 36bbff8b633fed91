// karyon-check: its command line, and that it notices what is wrong.
#include <stdexcept>
#include <utility>

#include "check/runner.hpp"
#include "support/programs.hpp"

namespace karyon::test {
namespace {

using Check = WithFiles;

/// A real workload whose call is left out.
class Idle : public check::Workload {
 public:
  explicit Idle(const check::WorkloadEntry& entry) : real_(entry.make()) {
    tolerance = real_->tolerance;
  }
  void reset() override { real_->reset(); }
  void run() override {}
  [[nodiscard]] double error() const override { return real_->error(); }

 private:
  std::unique_ptr<check::Workload> real_;
};

/// `others` makes the measurement of each further rank from that of the first.
Outcome outcome_of(const check::WorkloadEntry& entry, decltype(check::table_report) make_report,
                   const std::vector<std::function<void(check::Measurement&)>>& others = {}) {
  const auto gather = [&](const check::Measurement& own) {
    std::vector all(others.size() + 1, own);
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
      check::set(all[rank].place, "node" + std::to_string(rank));
      if (!others.empty()) all[rank].seconds = 100e-6;
      if (rank > 0) others[rank - 1](all[rank]);
    }
    return all;
  };
  std::ostringstream out;
  const int status = check::run_workloads({entry}, {1e9, 1e9, 1e9, 1e9}, gather,
                                          *make_report(out, static_cast<int>(others.size()) + 1),
                                          [](const std::string&) {});
  return {status, out.str(), ""};
}

TEST_F(Check, EachFamilyIsRightWhenRunAndWrongWhenNot) {
  std::string family;
  for (const check::WorkloadEntry& entry : check::all_workloads()) {
    if (std::exchange(family, entry.family) == entry.family) continue;
    EXPECT_EQ(outcome_of(entry, check::table_report).status, 0) << family;
    const check::WorkloadEntry idle{family, "idle", entry.size,
                                    [&] { return std::make_unique<Idle>(entry); }};
    const Outcome outcome = outcome_of(idle, check::table_report);
    EXPECT_EQ(outcome.status, 1) << family;
    EXPECT_TRUE(contains(outcome.out, "WRONG"));
  }
}

TEST_F(Check, AWorkloadThatThrowsIsAFailure) {
  const auto make = []() -> std::unique_ptr<check::Workload> {
    throw std::runtime_error("no \"room\"\n");
  };
  const Outcome outcome =
      outcome_of({"family", "name", check::Size::full, make}, check::json_report);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.out, R"("right": false, "failure": "no \"room\" "})"));
}

TEST_F(Check, NamesTheHostsThatAreWrongOrSlow) {
  check::WorkloadEntry entry = check::all_workloads().front();
  entry.size = check::Size::full;
  const std::vector<std::function<void(check::Measurement&)>> ranks{
      [](auto& found) { found.seconds = 90e-6; }, [](auto& found) { found.seconds = 126e-6; },
      [](auto& found) { found.seconds = 124e-6, found.error = 3; },
      [](auto& found) { check::set(found.failure, "no room"); }};
  const Outcome table = outcome_of(entry, check::table_report, ranks);
  EXPECT_EQ(table.status, 1);
  EXPECT_TRUE(contains(table.out, "3       90.0      100.0      126.0 "));
  EXPECT_TRUE(contains(
      table.out,
      "wrong on node3\n    wrong on node4\n    failed on node4: no room\n    slow on node2\n\n"));
  EXPECT_TRUE(contains(table.out, "node4 is WRONG in 1 of them\nnode2 is slow in 1 of them\n"));
  EXPECT_TRUE(contains(
      outcome_of(entry, check::json_report, ranks).out,
      R"("min_seconds": 9e-05, "max_seconds": 0.000126, "wrong_on": ["node3", "node4"], "slow_on": ["node2"])"));
  EXPECT_EQ(outcome_of(entry, check::table_report, {ranks[1]}).status, 0) << "slow is not wrong";
}

TEST_F(Check, TenTimesTheSizeKeepsTheOrderOfTheWorkloads) {
  const auto usual = check::all_workloads();
  const auto larger = check::all_workloads(10);
  ASSERT_EQ(larger.size(), usual.size());
  for (std::size_t i = 0; i < usual.size(); ++i) {
    EXPECT_EQ(larger[i].family, usual[i].family);
    EXPECT_TRUE(usual[i].size != check::Size::full || larger[i].name != usual[i].name)
        << usual[i].name;
  }
}

TEST_F(Check, ExplainsItsCommandLine) {
  EXPECT_EQ(run("karyon-check", {"--help"}).status, 0);
  EXPECT_TRUE(contains(run("karyon-check", {"--help"}).out, "--only FAMILY"));
  for (const auto& arguments :
       {std::vector<std::string>{"--only", "fft"}, {"--only"}, {"--fast"}}) {
    const Outcome outcome = run("karyon-check", arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(contains(outcome.errors, arguments[0]));
  }
}

TEST_F(Check, RunsOneFamilyAsJson) {
  const Outcome outcome = run("karyon-check", {"--json", "--only", "polynomial"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.out.starts_with("{\n  \"build\": {\"version\": "));
  EXPECT_TRUE(outcome.out.ends_with("\"right\": 17,\n  \"wrong\": 0\n}\n")) << outcome.out;
  EXPECT_TRUE(contains(outcome.errors, "[17/17] polynomial"));
}

}  // namespace
}  // namespace karyon::test
