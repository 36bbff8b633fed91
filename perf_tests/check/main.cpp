// karyon-check: the command line.
#include <unistd.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>
#include <set>
#include <stdexcept>

#include "check/job.hpp"
#include "check/runner.hpp"
#include "common/catalogue.hpp"

namespace {

using namespace karyon::check;

constexpr const char* usage = R"(usage: karyon-check [--only FAMILY]... [--json] [--kokkos-...]

Runs each of Karyon's workloads at a small size and at a size that fills this machine, and
compares every output with the reference loops. Each row gives the largest error, the median time,
the rate, and the share of the limit that this machine's copy and multiply-add rates set.

Under mpirun or srun, each rank takes one GPU. A row then gives the least, median and greatest time
of the ranks, and names the hosts that are wrong, or that take 1.25 times as long as the median.

  --only FAMILY  run one family: histogram, cholesky, volterra, conv2d or polynomial (may repeat)
  --json         print one JSON object in place of the table
  --kokkos-...   passed to Kokkos, such as --kokkos-num-threads=8 or --kokkos-device-id=1
  --help         print this text

Exit status: 0 if every result is right, 1 if not, 2 for a wrong command line.
)";

struct Options {
  bool help = false;
  bool json = false;
  std::set<std::string> families;
};

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help" || *word == "-h") {
      options.help = true;
    } else if (*word == "--json") {
      options.json = true;
    } else if (*word == "--only") {
      options.families.insert(family_named(++word == words.end() ? "" : *word, "--only").name);
    } else if (word->starts_with("--only=")) {
      options.families.insert(family_named(word->substr(word->find('=') + 1), "--only").name);
    } else if (!word->starts_with("--kokkos-")) {
      throw std::invalid_argument("unknown argument '" + *word + "'; see --help");
    }
  }
  return options;
}

int run(const Options& options, const Job& job) {
  std::vector<WorkloadEntry> entries = all_workloads();
  std::erase_if(entries, [&](const WorkloadEntry& entry) {
    return entry.size == Size::neighbour ||
           !(options.families.empty() || options.families.contains(entry.family));
  });
  // A terminal gets one line that changes. In a log, the table's rows are progress enough.
  const auto progress = [&](const std::string& step) {
    if (job.rank() > 0) return;
    if (isatty(STDERR_FILENO) != 0 && !options.json) {
      std::cerr << "\r\033[K" << step << std::flush;
    } else if (options.json && !step.empty()) {
      std::cerr << step << '\n';
    }
  };
  progress("measuring this machine's limits");
  const Limits limits = measure_limits();
  progress("");
  std::ostream out(job.rank() == 0 ? std::cout.rdbuf() : nullptr);
  const auto report = (options.json ? json_report : table_report)(out, job.ranks());
  const int status = run_workloads(
      entries, limits, [&](const Measurement& own) { return job.gather(own); }, *report, progress);
  out.flush();
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  try {
    options = parse({argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    std::cerr << "karyon-check: " << exception.what() << '\n';
    return 2;
  }
  if (options.help) {
    std::cout << usage;
    return 0;
  }
  const Job job(argc, argv);
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    return run(options, job);
  } catch (const std::exception& exception) {
    std::cerr << "karyon-check: " << (job.ranks() > 1 ? job.name() + ": " : "") << exception.what()
              << '\n';
    job.abandon();
    return 1;
  }
}
