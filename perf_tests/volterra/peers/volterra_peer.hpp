// What the Volterra peers on the host share.
#pragma once

#include "perf/host_peer.hpp"
#include "volterra/workload.hpp"

namespace karyon::perf {

using ThirdOrder = check::VolterraWorkload<double>;

/// For the one-shot calls of one cubic kernel on one channel, in double.
inline bool add_third_order_peer(const char* name, void (*filter)(const ThirdOrder&)) {
  const auto takes = [](const check::VolterraShape& shape) {
    return shape.use == check::VolterraUse::one_shot && shape.order == 3 && !shape.series &&
           shape.channels == 1 && shape.layout == Layout::right &&
           shape.shorter == std::array{0, 0, 0} && shape.delay == shape.shorter;
  };
  return add_peer<ThirdOrder>(name, takes, [filter](ThirdOrder& work) -> Contender {
    return {[filter, &work] { filter(work); }, [&work] { return work.error(); }, work.tolerance};
  });
}

}  // namespace karyon::perf
