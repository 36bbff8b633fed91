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
  std::string prefix;
  for (const char* const larger : {"k", "M", "G", "T"}) {
    if (value < 999.5) break;
    value /= 1000;
    prefix = larger;
  }
  return fixed(value, value < 9.995 ? 2 : (value < 99.95 ? 1 : 0)) + " " + prefix + unit;
}

class TableReport : public Report {
 public:
  TableReport(std::ostream& out, int ranks) : out_(out), ranks_(ranks) {}

  void begin(const BuildInfo& build, const Limits& limits) override {
    out_ << "karyon-check\n" << std::left;
    for (auto [name, value] : build) {
      std::replace(name.begin(), name.end(), '_', ' ');
      out_ << "  " << std::setw(18) << name << value << '\n';
    }
    if (ranks_ > 1)
      out_ << "  " << std::setw(18) << "ranks" << ranks_
           << "; the other lines here are of rank 0\n";
    out_ << "  " << std::setw(18) << "measured limits"
         << metric(limits.bytes_per_second, "B/s copied, ")
         << metric(2 * limits.float_multiply_adds_per_second, "FLOP/s in float, ")
         << metric(2 * limits.double_multiply_adds_per_second, "FLOP/s in double") << "\n\n";
    line("family", "workload", "error", {"min (us)", ranks_ > 1 ? "median" : "time (us)", "max"},
         "rate", "of limit", "result");
  }

  void add(const Row& row) override {
    const Measurement& found = row.median;
    if (found.ran()) {
      std::ostringstream error;
      error << std::setprecision(2) << found.error;
      line(row.family, row.name, error.str(),
           {fixed(row.least_seconds * 1e6, 1), fixed(found.seconds * 1e6, 1),
            fixed(row.most_seconds * 1e6, 1)},
           metric(found.items / found.seconds, " " + std::string(found.item_name.data()) + "/s"),
           fixed(100 * found.limit_seconds / found.seconds, 0) + "%", row.right() ? "ok" : "WRONG");
    } else {
      line(row.family, row.name, "", {}, "", "", std::string("FAILED: ") + found.failure.data());
    }
    if (ranks_ == 1) return;
    list("wrong", row.wrong);
    list("failed", row.failures);
    list("slow", row.slow);
  }

  void end(const Summary& summary) override {
    out_ << '\n' << summary.right << " right, " << summary.wrong << " wrong\n";
    if (ranks_ == 1) return;
    for (const auto& [place, rows] : summary.wrong_places)
      out_ << place << " is WRONG in " << rows << " of them\n";
    for (const auto& [place, rows] : summary.slow_places)
      out_ << place << " is slow in " << rows << " of them\n";
  }

 private:
  void line(const std::string& family, const std::string& name, const std::string& error,
            const std::array<std::string, 3>& times, const std::string& rate,
            const std::string& share, const std::string& result) {
    out_ << std::left << std::setw(11) << family << std::setw(47) << name << std::right
         << std::setw(8) << error;
    for (const std::string& time :
         ranks_ > 1 ? std::span(times).first(3) : std::span(times).subspan(1, 1))
      out_ << std::setw(11) << time;
    out_ << std::setw(21) << rate << std::setw(9) << share << "  " << result << std::endl;
  }

  /// The summary names them all.
  void list(const char* what, const std::vector<std::string>& places) {
    constexpr std::size_t most = 8;
    for (std::size_t i = 0; i < std::min(places.size(), most); ++i)
      out_ << "    " << what << " on " << places[i] << '\n';
    if (places.size() > most) out_ << "    " << what << " on " << places.size() - most << " more\n";
  }

  std::ostream& out_;
  int ranks_;
};

}  // namespace

std::unique_ptr<Report> table_report(std::ostream& out, int ranks) {
  return std::make_unique<TableReport>(out, ranks);
}

}  // namespace karyon::check
