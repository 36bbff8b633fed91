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

Outcome outcome_of(const check::WorkloadEntry& entry, decltype(check::table_report) make_report) {
  std::ostringstream out;
  const int status =
      check::run_workloads({entry}, {1e9, 1e9, 1e9}, *make_report(out), [](const std::string&) {});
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
  EXPECT_TRUE(outcome.out.ends_with("\"right\": 10,\n  \"wrong\": 0\n}\n")) << outcome.out;
  EXPECT_TRUE(contains(outcome.errors, "[10/10] polynomial"));
}

}  // namespace
}  // namespace karyon::test
