// What karyon-check prints: a table that grows row by row, or one JSON object.
#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <string>

#include "check/row.hpp"
#include "common/build_info.hpp"
#include "common/limits.hpp"

namespace karyon::check {

/// The whole run. The maps give the number of rows in which each place was wrong or slow.
struct Summary {
  int right = 0;
  int wrong = 0;
  std::map<std::string, int> wrong_places;
  std::map<std::string, int> slow_places;
};

class Report {
 public:
  Report() = default;
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  virtual ~Report() = default;

  virtual void begin(const BuildInfo& build, const Limits& limits) = 0;
  virtual void add(const Row& row) = 0;
  virtual void end(const Summary& summary) = 0;
};

// With several ranks, these add the spread of the times, and the places that are wrong or slow.
std::unique_ptr<Report> table_report(std::ostream& out, int ranks);
std::unique_ptr<Report> json_report(std::ostream& out, int ranks);

}  // namespace karyon::check
