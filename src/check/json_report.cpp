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

class JsonReport : public Report {
 public:
  explicit JsonReport(std::ostream& out) : out_(out) {}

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
         << ", \"size\": " << json(row.founding ? "founding" : "full")
         << ", \"right\": " << std::boolalpha << row.right();
    if (row.failure.empty()) {
      out_ << ", \"error\": " << json(row.error) << ", \"tolerance\": " << json(row.tolerance)
           << ", \"seconds\": " << json(row.seconds)
           << ", \"rate\": " << json(row.items / row.seconds)
           << ", \"rate_unit\": " << json(row.item_name + "/s")
           << ", \"share_of_limit\": " << json(row.limit_seconds / row.seconds) << "}";
    } else {
      out_ << ", \"failure\": " << json(row.failure) << "}";
    }
    separator_ = ",";
  }

  void end(int right, int wrong) override {
    out_ << "\n  ],\n  \"right\": " << right << ",\n  \"wrong\": " << wrong << "\n}\n";
  }

 private:
  std::ostream& out_;
  const char* separator_ = "";
};

}  // namespace

std::unique_ptr<Report> json_report(std::ostream& out) { return std::make_unique<JsonReport>(out); }

}  // namespace karyon::check
