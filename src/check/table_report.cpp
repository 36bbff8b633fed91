#include <algorithm>
#include <iomanip>
#include <ostream>
#include <sstream>

#include "check/report.hpp"

namespace karyon::check {
namespace {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

/// Three digits and a metric prefix.
std::string metric(double value, const std::string& unit) {
  const std::string prefixes = "kMGT";
  std::string prefix;
  for (std::size_t i = 0; i < prefixes.size() && value >= 999.5; ++i, value /= 1000)
    prefix = prefixes[i];
  return fixed(value, value < 9.995 ? 2 : (value < 99.95 ? 1 : 0)) + " " + prefix + unit;
}

class TableReport : public Report {
 public:
  explicit TableReport(std::ostream& out) : out_(out) {}

  void begin(const BuildInfo& build, const Limits& limits) override {
    out_ << "karyon-check\n" << std::left;
    for (auto [name, value] : build) {
      std::replace(name.begin(), name.end(), '_', ' ');
      out_ << "  " << std::setw(18) << name << value << '\n';
    }
    out_ << "  " << std::setw(18) << "measured limits"
         << metric(limits.bytes_per_second, "B/s copied, ")
         << metric(2 * limits.float_multiply_adds_per_second, "FLOP/s in float, ")
         << metric(2 * limits.double_multiply_adds_per_second, "FLOP/s in double") << "\n\n";
    line("family", "workload", "error", "time (us)", "rate", "of limit", "result");
  }

  void add(const Row& row) override {
    if (!row.failure.empty())
      return line(row.family, row.name, "", "", "", "", "FAILED: " + row.failure);
    std::ostringstream error;
    error << std::setprecision(2) << row.error;
    line(row.family, row.name, error.str(), fixed(row.seconds * 1e6, 1),
         metric(row.items / row.seconds, " " + row.item_name + "/s"),
         fixed(100 * row.limit_seconds / row.seconds, 0) + "%", row.right() ? "ok" : "WRONG");
  }

  void end(int right, int wrong) override {
    out_ << '\n' << right << " right, " << wrong << " wrong\n";
  }

 private:
  void line(const std::string& family, const std::string& name, const std::string& error,
            const std::string& time, const std::string& rate, const std::string& share,
            const std::string& result) {
    out_ << std::left << std::setw(11) << family << std::setw(35) << name << std::right
         << std::setw(8) << error << std::setw(11) << time << std::setw(19) << rate << std::setw(9)
         << share << "  " << result << std::endl;
  }

  std::ostream& out_;
};

}  // namespace

std::unique_ptr<Report> table_report(std::ostream& out) {
  return std::make_unique<TableReport>(out);
}

}  // namespace karyon::check
