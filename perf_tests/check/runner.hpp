#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/report.hpp"
#include "common/workload.hpp"

namespace karyon::check {

/// Gives every rank the measurements of all, each with its place. So the ranks also keep in step.
using Gather = std::function<std::vector<Measurement>(const Measurement&)>;

/// Checks and times each workload, telling `progress` what is about to run, or "" when a row
/// follows. Returns the program's exit status: 0 if every result was right, and else 1.
int run_workloads(const std::vector<WorkloadEntry>& entries, const Limits& limits,
                  const Gather& gather, Report& report,
                  const std::function<void(const std::string&)>& progress);

}  // namespace karyon::check
