// Times each workload beside its peers and its limit, in one process, on the same input. With
// --tenfold or --sixteenfold, it also times each workload that fills the machine at that size.
#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>

#include "check/build_info.hpp"
#include "check/catalogue.hpp"
#include "check/limits.hpp"
#include "check/timing.hpp"
#include "memory_meter.hpp"
#include "peer.hpp"

namespace karyon::perf {
namespace {

using check::Workload;
using check::WorkloadEntry;

Contender karyon_itself(Workload& workload) {
  return {[&] { workload.run(); }, [&] { return workload.error(); }, workload.tolerance};
}

/// Holds one workload and one contender at a time, and keeps them while their benchmark repeats.
class Bench {
 public:
  void measure(benchmark::State& state, const WorkloadEntry& entry, const Peer& peer) {
    try {
      prepare(entry, peer);
    } catch (const std::exception& exception) {
      return fail(state, exception.what());
    }
    if (error_ > contender_.tolerance)
      return fail(state, check::text("wrong result, off by ", error_));
    std::vector<double> times;
    for ([[maybe_unused]] const auto iteration : state) {
      contender_.restore();
      times.push_back(check::seconds_of(contender_.run));
      state.SetIterationTime(times.back());
    }
    state.counters["median_us"] = 1e6 * check::median(times);
    state.counters["limit_us"] = 1e6 * limits.seconds(workload_->cost);
    state.counters["error"] = error_;
    if (peer.family.empty()) state.counters["memory_bytes"] = memory_bytes_;
  }

  const check::Limits limits = check::measure_limits();
  bool failed = false;

 private:
  void prepare(const WorkloadEntry& entry, const Peer& peer) {
    if (&entry == entry_ && &peer == peer_) return;
    contender_ = {};
    peer_ = nullptr;
    if (&entry != entry_) {
      entry_ = nullptr;
      workload_.reset();
      const MemoryMeter meter;
      workload_ = entry.make();
      workload_->reset();
      workload_->run();
      memory_bytes_ = MemoryMeter::peak_bytes();
      entry_ = &entry;
    }
    contender_ = peer.prepare(*workload_);
    workload_->reset();
    contender_.restore();
    contender_.run();
    error_ = contender_.error();
    peer_ = &peer;
  }

  void fail(benchmark::State& state, const std::string& cause) {
    state.SkipWithError(cause.c_str());
    failed = true;
  }

  const WorkloadEntry* entry_ = nullptr;
  const Peer* peer_ = nullptr;
  std::unique_ptr<Workload> workload_;
  Contender contender_{};
  double error_ = 0;
  double memory_bytes_ = 0;
};

/// The workloads at a multiple of their size, in the order of the usual ones.
struct Multiple {
  Peer karyon;
  std::vector<WorkloadEntry> entries;
};

using Factors = std::vector<std::pair<std::string, int>>;

/// Takes the flags that ask for multiples out of the arguments.
Factors take_factors(int& argc, char** argv) {
  Factors factors;
  for (const auto& [name, factor] : {std::pair{"tenfold", 10}, {"sixteenfold", 16}}) {
    const auto kept = std::remove(argv + 1, argv + argc, check::text("--", name)) - argv;
    if (kept < argc) factors.emplace_back(name, factor);
    argc = static_cast<int>(kept);
  }
  argv[argc] = nullptr;
  return factors;
}

int run_benchmarks(const Factors& factors) {
  Bench bench;
  for (const auto& [name, value] : check::build_info()) benchmark::AddCustomContext(name, value);
  benchmark::AddCustomContext("copy_bytes_per_second",
                              std::to_string(bench.limits.bytes_per_second));
  benchmark::AddCustomContext("float_flops",
                              std::to_string(2 * bench.limits.float_multiply_adds_per_second));
  benchmark::AddCustomContext("double_flops",
                              std::to_string(2 * bench.limits.double_multiply_adds_per_second));

  const std::vector<WorkloadEntry> entries = check::all_workloads();
  const Peer karyon{"", "karyon", karyon_itself};
  std::vector<Multiple> multiples;
  multiples.reserve(factors.size());
  for (const auto& [name, factor] : factors)
    multiples.push_back({{"", name, karyon_itself}, check::all_workloads(factor)});
  const auto add = [&](const WorkloadEntry& entry, const Peer& peer, const WorkloadEntry& timed) {
    const auto measure = [&](benchmark::State& state) { bench.measure(state, timed, peer); };
    benchmark::RegisterBenchmark((entry.family + "/" + entry.name + "/" + peer.name).c_str(),
                                 measure)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  };
  for (const WorkloadEntry& entry : entries) {
    add(entry, karyon, entry);
    for (const Peer& peer : peers()) {
      const auto named = [&](const std::string& word) {
        return entry.name.find(word) != std::string::npos;
      };
      const bool wanted =
          named(peer.needs) && std::none_of(peer.skips.begin(), peer.skips.end(), named);
      if (peer.family == entry.family && wanted) add(entry, peer, entry);
    }
    for (const Multiple& multiple : multiples) {
      const WorkloadEntry& larger = multiple.entries[&entry - entries.data()];
      if (larger.name != entry.name) add(entry, multiple.karyon, larger);  // or its size is fixed
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench.failed ? 1 : 0;
}

}  // namespace
}  // namespace karyon::perf

int main(int argc, char** argv) try {
  const auto factors = karyon::perf::take_factors(argc, argv);
  benchmark::Initialize(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return karyon::perf::run_benchmarks(factors);
} catch (const std::exception& exception) {
  std::cerr << "karyon-perf: " << exception.what() << '\n';
  return 1;
}
