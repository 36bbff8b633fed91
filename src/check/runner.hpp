#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/report.hpp"
#include "check/workload.hpp"

namespace karyon::check {

/// Checks and times each workload, telling `progress` what is about to run, or "" when a row
/// follows. Returns the program's exit status: 0 if every result was right, and else 1.
int run_workloads(const std::vector<WorkloadEntry>& entries, const Limits& limits, Report& report,
                  const std::function<void(const std::string&)>& progress);

}  // namespace karyon::check
