// Times each workload beside its peers and its limit, in one process, on the same input. With
// --tenfold, it also times each workload that fills the machine at ten times its size.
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

int run_benchmarks(bool tenfold) {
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
  const std::vector<WorkloadEntry> larger = check::all_workloads(10);
  const Peer karyon_tenfold{"", "tenfold", karyon_itself};
  const auto add = [&](const WorkloadEntry& entry, const Peer& peer) {
    const WorkloadEntry* const timed =
        &peer == &karyon_tenfold ? &larger[&entry - entries.data()] : &entry;
    if (timed != &entry && timed->name == entry.name) return;  // its size is fixed
    const auto measure = [&, timed](benchmark::State& state) {
      bench.measure(state, *timed, peer);
    };
    benchmark::RegisterBenchmark((entry.family + "/" + entry.name + "/" + peer.name).c_str(),
                                 measure)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  };
  for (const WorkloadEntry& entry : entries) {
    add(entry, karyon);
    for (const Peer& peer : peers()) {
      const auto named = [&](const std::string& word) {
        return entry.name.find(word) != std::string::npos;
      };
      const bool wanted =
          named(peer.needs) && std::none_of(peer.skips.begin(), peer.skips.end(), named);
      if (peer.family == entry.family && wanted) add(entry, peer);
    }
    if (tenfold) add(entry, karyon_tenfold);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench.failed ? 1 : 0;
}

}  // namespace
}  // namespace karyon::perf

int main(int argc, char** argv) try {
  const int given = argc;
  argc = static_cast<int>(std::remove(argv + 1, argv + argc, std::string_view("--tenfold")) - argv);
  const bool tenfold = argc < given;
  argv[argc] = nullptr;
  benchmark::Initialize(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return karyon::perf::run_benchmarks(tenfold);
} catch (const std::exception& exception) {
  std::cerr << "karyon-perf: " << exception.what() << '\n';
  return 1;
}
