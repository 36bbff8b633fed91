// Another library, run on a workload's own inputs and checked against its answers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/workload.hpp"

namespace karyon::perf {

using check::Index;
using check::Layout;

/// A call that is ready to be timed: its plans, workspace and algorithm search are behind it.
struct Contender {
  std::function<void()> run;
  std::function<double()> error;
  double tolerance;
  /// Brings back, outside the timing, an input that `run` uses up.
  std::function<void()> restore = [] {};
};

struct Peer {
  std::string name;
  std::function<bool(const check::WorkloadEntry&)> takes;
  std::function<Contender(check::Workload&)> prepare;
};

inline std::vector<Peer>& peers() {
  static std::vector<Peer> list;
  return list;
}

/// Joins a peer to the workloads of these types for whose shape `takes` holds. Each peer's file
/// calls it, so that a peer is there exactly if its file was built.
template <class... Kinds, class Takes, class Prepare>
bool add_peer(const char* name, Takes takes, Prepare prepare) {
  (peers().push_back({name,
                      [=](const check::WorkloadEntry& entry) {
                        return entry.type == typeid(Kinds) &&
                               takes(std::any_cast<const typename Kinds::Shape&>(entry.shape));
                      },
                      [=](check::Workload& work) { return prepare(static_cast<Kinds&>(work)); }}),
   ...);
  return true;
}

}  // namespace karyon::perf
