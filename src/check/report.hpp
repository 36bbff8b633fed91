// What karyon-check prints: a table that grows row by row, or one JSON object.
#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "check/build_info.hpp"
#include "check/limits.hpp"

namespace karyon::check {

struct Row {
  std::string family;
  std::string name;
  bool founding = false;
  double error = 0;
  double tolerance = 0;
  double seconds = 0;
  double limit_seconds = 0;
  double items = 0;
  std::string item_name;
  std::string failure;  ///< why the workload could not run, if so

  [[nodiscard]] bool right() const { return failure.empty() && error <= tolerance; }
};

class Report {
 public:
  Report() = default;
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  virtual ~Report() = default;

  virtual void begin(const BuildInfo& build, const Limits& limits) = 0;
  virtual void add(const Row& row) = 0;
  virtual void end(int right, int wrong) = 0;
};

std::unique_ptr<Report> table_report(std::ostream& out);
std::unique_ptr<Report> json_report(std::ostream& out);

}  // namespace karyon::check
