// What the Volterra peers on the host share.
#pragma once

#include "check/workloads/volterra.hpp"
#include "host_peer.hpp"

namespace karyon::perf {

using ThirdOrder = check::VolterraWorkload<double>;

/// A peer for the one-shot calls of order 3 in double.
inline Peer third_order_peer(const std::string& name, void (*filter)(const ThirdOrder&)) {
  const auto prepare = [filter](check::Workload& base) -> Contender {
    auto& work = dynamic_cast<ThirdOrder&>(base);
    return {[filter, &work] { filter(work); }, [&work] { return work.error(); }, work.tolerance};
  };
  return {"volterra", name, prepare, {"float", "order", "plan", "stream"}};
}

}  // namespace karyon::perf
