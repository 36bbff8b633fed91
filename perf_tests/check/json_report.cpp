#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>

#include "check/report.hpp"

namespace karyon::check {
namespace {

std::string json(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  std::ostringstream quoted;
  quoted << std::quoted(text);
  return quoted.str();
}

/// JSON has no infinity.
std::string json(double number) {
  std::ostringstream text;
  text << number;
  return std::isfinite(number) ? text.str() : "null";
}

std::string json(const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + json(text);
  return "[" + list + "]";
}

std::string json(const std::map<std::string, int>& counts) {
  std::string list;
  for (const auto& [name, count] : counts)
    list += (list.empty() ? "" : ", ") + json(name) + ": " + json(count);
  return "{" + list + "}";
}

class JsonReport : public Report {
 public:
  JsonReport(std::ostream& out, int ranks) : out_(out), ranks_(ranks) {}

  void begin(const BuildInfo& build, const Limits& limits) override {
    out_ << "{\n  \"build\": {";
    for (const auto& entry : build) {
      out_ << (&entry == build.data() ? "" : ", ") << json(entry.first) << ": "
           << json(entry.second);
    }
    out_ << "},\n  \"limits\": {\"bytes_per_second\": " << json(limits.bytes_per_second)
         << ", \"float_flops\": " << json(2 * limits.float_multiply_adds_per_second)
         << ", \"double_flops\": " << json(2 * limits.double_multiply_adds_per_second)
         << "},\n  \"rows\": [";
  }

  void add(const Row& row) override {
    out_ << separator_ << "\n    {\"family\": " << json(row.family)
         << ", \"workload\": " << json(row.name)
         << ", \"size\": " << json(row.small ? "small" : "full")
         << ", \"right\": " << std::boolalpha << row.right();
    if (ranks_ > 1) {
      out_ << ", \"min_seconds\": " << json(row.least_seconds)
           << ", \"max_seconds\": " << json(row.most_seconds)
           << ", \"wrong_on\": " << json(row.wrong) << ", \"slow_on\": " << json(row.slow)
           << ", \"failures\": " << json(row.failures);
    }
    if (const Measurement& found = row.median; found.ran()) {
      out_ << ", \"error\": " << json(found.error) << ", \"tolerance\": " << json(found.tolerance)
           << ", \"seconds\": " << json(found.seconds)
           << ", \"rate\": " << json(found.items / found.seconds)
           << ", \"rate_unit\": " << json(found.item_name.data() + std::string("/s"))
           << ", \"share_of_limit\": " << json(found.limit_seconds / found.seconds) << "}";
    } else {
      out_ << ", \"failure\": " << json(found.failure.data()) << "}";
    }
    separator_ = ",";
  }

  void end(const Summary& summary) override {
    out_ << "\n  ],\n";
    if (ranks_ > 1) {
      out_ << "  \"ranks\": " << ranks_ << ",\n  \"wrong_on\": " << json(summary.wrong_places)
           << ",\n  \"slow_on\": " << json(summary.slow_places) << ",\n";
    }
    out_ << "  \"right\": " << summary.right << ",\n  \"wrong\": " << summary.wrong << "\n}\n";
  }

 private:
  std::ostream& out_;
  int ranks_;
  const char* separator_ = "";
};

}  // namespace

std::unique_ptr<Report> json_report(std::ostream& out, int ranks) {
  return std::make_unique<JsonReport>(out, ranks);
}

}  // namespace karyon::check
