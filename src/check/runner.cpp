#include "check/runner.hpp"

#include <exception>

#include "check/catalogue.hpp"
#include "check/timing.hpp"

namespace karyon::check {
namespace {

Row run_workload(const WorkloadEntry& entry, const Limits& limits) {
  constexpr double timing_budget = 0.05;
  Row row;
  row.family = entry.family;
  row.name = entry.name;
  row.founding = entry.size == Size::founding;
  try {
    const auto workload = entry.make();
    workload->reset();
    workload->run();
    row.error = workload->error();
    row.tolerance = workload->tolerance;
    row.seconds = median_seconds([&] { workload->run(); }, timing_budget);
    row.limit_seconds = limits.seconds(workload->cost);
    row.items = workload->items;
    row.item_name = workload->item_name;
  } catch (const std::exception& exception) {
    row.failure = exception.what();
  }
  return row;
}

}  // namespace

int run_workloads(const std::vector<WorkloadEntry>& entries, const Limits& limits, Report& report,
                  const std::function<void(const std::string&)>& progress) {
  report.begin(build_info(), limits);
  int right = 0;
  int wrong = 0;
  for (const WorkloadEntry& entry : entries) {
    progress(
        text("[", right + wrong + 1, "/", entries.size(), "] ", entry.family, " ", entry.name));
    const Row row = run_workload(entry, limits);
    progress("");
    report.add(row);
    ++(row.right() ? right : wrong);
  }
  report.end(right, wrong);
  return wrong == 0 ? 0 : 1;
}

}  // namespace karyon::check
