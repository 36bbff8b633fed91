#include "common/sweep.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iomanip>
#include <map>

#include "common/timing.hpp"

namespace karyon::check {

namespace {

/// While it lives, adds up the time of each kernel, as Kokkos Tools sees it.
class KernelTimer {
 public:
  KernelTimer() {
    namespace tools = Kokkos::Tools::Experimental;
    seconds_.clear();
    tools::set_begin_parallel_for_callback(begin);
    tools::set_begin_parallel_reduce_callback(begin);
    tools::set_end_parallel_for_callback(end);
    tools::set_end_parallel_reduce_callback(end);
  }
  KernelTimer(const KernelTimer&) = delete;
  KernelTimer& operator=(const KernelTimer&) = delete;
  ~KernelTimer() { Kokkos::Tools::Experimental::set_callbacks(before_); }

  /// The last part of its label.
  [[nodiscard]] static std::string slowest() {
    if (seconds_.empty()) return "none";
    const std::string label = std::ranges::max_element(seconds_, {}, [](const auto& kernel) {
                                return kernel.second;
                              })->first;
    return label.substr(label.rfind(':') + 1);
  }

 private:
  static void begin(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    Kokkos::fence();
    running_ = label;
    timer_.reset();
  }
  static void end(std::uint64_t /*id*/) {
    Kokkos::fence();
    seconds_[running_] += timer_.seconds();
  }

  static inline std::map<std::string, double> seconds_;
  static inline std::string running_;
  static inline Kokkos::Timer timer_;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
};

struct Result {
  int number;
  std::string name;
  std::string kernel = {};
  double seconds = 0;
  double limit_seconds = 0;  ///< and one launch
  std::string fault = {};

  [[nodiscard]] double score() const { return seconds / limit_seconds; }
};

Result measure(int number, const WorkloadEntry& entry, const Limits& limits, double launch) {
  constexpr double timing_budget = 0.02;
  constexpr double too_slow_to_repeat = 0.25;
  Result result{number, entry.name};
  try {
    const auto workload = entry.make();
    const auto run = [&] { workload->run(); };
    workload->reset();
    result.seconds = seconds_of([&] {
      const KernelTimer timer;
      run();
    });
    result.kernel = KernelTimer::slowest();
    if (const double error = workload->error(); error > workload->tolerance)
      result.fault = text("wrong result, off by ", error);
    if (result.seconds < too_slow_to_repeat) result.seconds = median_seconds(run, timing_budget);
    result.limit_seconds = limits.seconds(workload->cost) + launch;
  } catch (const std::exception& exception) {
    result.fault = text("failed: ", exception.what());
  }
  return result;
}

void write(std::ostream& out, const Result& result) {
  if (!result.fault.empty()) {
    out << result.fault << ": " << result.name << '\n';
    return;
  }
  out << std::fixed << std::setprecision(1) << std::setw(8) << result.score() << std::setw(12)
      << 1e6 * result.seconds << std::setw(10) << 1e6 * result.limit_seconds << "  " << std::left
      << std::setw(24) << result.kernel << std::right << result.name << '\n';
}

}  // namespace

bool run_sweep(const Sweep& sweep, const Limits& limits, std::ostream& out,
               std::ostream& progress) {
  constexpr int worst_shown = 10;
  constexpr int bar = 4;  // times the median
  const double launch = launch_seconds();
  std::vector<Result> timed;
  std::vector<Result> faulty;
  for (int number = 0; number < sweep.shapes; ++number) {
    const Result result = measure(number, sweep.shape(number), limits, launch);
    write(progress << std::setw(4) << number << ' ', result);
    (result.fault.empty() ? timed : faulty).push_back(result);
  }

  const auto write_all = [&](const std::vector<Result>& results) {
    for (const Result& result : results) {
      write(out, result);
      out << std::string(32, ' ') << "karyon-perf --sweep=" << sweep.family->name
          << " --seed=" << sweep.seed << " --shape=" << result.number << '\n';
    }
  };
  if (!timed.empty()) {
    std::ranges::sort(timed, std::greater(), &Result::score);
    const double middle = timed[timed.size() / 2].score();
    const auto over = std::ranges::count_if(
        timed, [&](const Result& result) { return result.score() > bar * middle; });
    out << std::fixed << std::setprecision(2) << sweep.family->name << ", seed " << sweep.seed
        << ": the median score of " << timed.size() << " shapes is " << middle << ", and " << over
        << " are above " << bar << " times that.\n"
        << "A score is the time over the limit plus one launch.\n\n"
        << "   score     time/us  limit/us  slowest kernel          shape\n";
    timed.resize(std::min<std::size_t>(timed.size(), worst_shown));
    write_all(timed);
  }
  write_all(faulty);
  return faulty.empty();
}

}  // namespace karyon::check
