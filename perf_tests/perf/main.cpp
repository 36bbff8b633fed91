// karyon-perf: times each workload beside its peers and its limit, in one process, on the same
// input; or sweeps a family for cliffs.
#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>

#include "common/build_info.hpp"
#include "common/catalogue.hpp"
#include "common/limits.hpp"
#include "common/timing.hpp"
#include "perf/memory_meter.hpp"
#include "perf/options.hpp"
#include "perf/peer.hpp"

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
    if (!peer.takes) state.counters["memory_bytes"] = memory_bytes_;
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

int run_benchmarks(const Options& options) {
  Bench bench;
  for (const auto& [name, value] : check::build_info()) benchmark::AddCustomContext(name, value);
  benchmark::AddCustomContext("copy_bytes_per_second",
                              std::to_string(bench.limits.bytes_per_second));
  benchmark::AddCustomContext("float_flops",
                              std::to_string(2 * bench.limits.float_multiply_adds_per_second));
  benchmark::AddCustomContext("double_flops",
                              std::to_string(2 * bench.limits.double_multiply_adds_per_second));

  const std::vector<WorkloadEntry> entries =
      options.shape ? std::vector{options.sweep().shape(*options.shape)} : check::all_workloads();
  const Peer karyon{"karyon", {}, karyon_itself};
  const Peer tenfold{"tenfold", {}, karyon_itself};
  const auto larger = options.tenfold ? check::all_workloads(10) : entries;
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
      if (peer.takes(entry)) add(entry, peer, entry);
    }
    const WorkloadEntry& scaled = larger[&entry - entries.data()];
    if (scaled.name != entry.name) add(entry, tenfold, scaled);  // or its size is fixed
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench.failed ? 1 : 0;
}

}  // namespace
}  // namespace karyon::perf

int main(int argc, char** argv) {
  using namespace karyon;
  perf::Options options;
  try {
    if (std::count(argv + 1, argv + argc, std::string_view("--help")) > 0) std::cout << perf::usage;
    options = perf::take_options(argc, argv);
  } catch (const std::exception& exception) {
    std::cerr << "karyon-perf: " << exception.what() << '\n';
    return 2;
  }
  try {
    benchmark::Initialize(&argc, argv);
    const Kokkos::ScopeGuard kokkos(argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (options.family == nullptr || options.shape) return perf::run_benchmarks(options);
    return check::run_sweep(options.sweep(), check::measure_limits(), std::cout, std::cerr) ? 0 : 1;
  } catch (const std::exception& exception) {
    std::cerr << "karyon-perf: " << exception.what() << '\n';
    return 1;
  }
}
