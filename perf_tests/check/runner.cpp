#include "check/runner.hpp"

#include <exception>

#include "common/catalogue.hpp"
#include "common/timing.hpp"

namespace karyon::check {
namespace {

Measurement measure(const WorkloadEntry& entry, const Limits& limits) {
  constexpr double timing_budget = 0.05;
  Measurement found;
  try {
    const auto workload = entry.make();
    workload->reset();
    workload->run();
    found.error = workload->error();
    found.tolerance = workload->tolerance;
    found.seconds = median_seconds([&] { workload->run(); }, timing_budget);
    found.limit_seconds = limits.seconds(workload->cost);
    found.items = workload->items;
    set(found.item_name, workload->item_name);
  } catch (const std::exception& exception) {
    set(found.failure, *exception.what() != 0 ? exception.what() : "no reason given");
  }
  return found;
}

}  // namespace

int run_workloads(const std::vector<WorkloadEntry>& entries, const Limits& limits,
                  const Gather& gather, Report& report,
                  const std::function<void(const std::string&)>& progress) {
  report.begin(build_info(), limits);
  Summary summary;
  for (const WorkloadEntry& entry : entries) {
    progress(text("[", summary.right + summary.wrong + 1, "/", entries.size(), "] ", entry.family,
                  " ", entry.name));
    const Row row(entry.family, entry.name, entry.size == Size::small,
                  gather(measure(entry, limits)));
    progress("");
    report.add(row);
    ++(row.right() ? summary.right : summary.wrong);
    for (const std::string& place : row.wrong) ++summary.wrong_places[place];
    for (const std::string& place : row.slow) ++summary.slow_places[place];
  }
  report.end(summary);
  return summary.wrong == 0 ? 0 : 1;
}

}  // namespace karyon::check
