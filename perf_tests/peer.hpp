// Another library, run on a workload's own inputs and checked against its answers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/workload.hpp"

namespace karyon::perf {

using check::Index;

/// A call that is ready to be timed: its plans, workspace and algorithm search are behind it.
struct Contender {
  std::function<void()> run;
  std::function<double()> error;
  double tolerance;
  /// Brings back, outside the timing, an input that `run` uses up.
  std::function<void()> restore = [] {};
};

struct Peer {
  std::string family;
  std::string name;
  std::function<Contender(check::Workload&)> prepare;
  /// A workload is left out if its name holds one of these words: it would repeat another, or the
  /// peer cannot do it.
  std::vector<std::string> skips = {};
  /// It is also left out unless its name holds this.
  std::string needs = {};
};

inline std::vector<Peer>& peers() {
  static std::vector<Peer> list;
  return list;
}

/// Each peer's file calls this once, so that a peer is there exactly if its file was built.
inline bool add_peer(const Peer& peer) {
  peers().push_back(peer);
  return true;
}

}  // namespace karyon::perf
