#include "backend/execution.hpp"

#include <algorithm>

#include "backend/spaces.hpp"

namespace karyon::detail {

int concurrency(Executor exec) {
  return with_space(exec, []<class Space>(const Space& space) {
    // In Kokkos 4, OpenMP's is static: with no argument it allocates, and tells of another
    // instance.
    if constexpr (requires { Space::concurrency(space); }) {
      return Space::concurrency(space);
    } else {
      return space.concurrency();
    }
  });
}

void wait_for(Executor exec, const char* label) {
  with_space(exec, [&](const auto& space) { space.fence(for_tools(label)); });
}

WorkerRange range_of_worker(int worker, int workers, Index items) {
  const auto first_item = [&](Index of) {
    return items / workers * of + std::min(of, items % workers);
  };
  return {worker, first_item(worker), first_item(worker + 1)};
}

int worker_count(Executor exec, Index items, Index grain) {
  return static_cast<int>(
      std::clamp<Index>(items / std::max<Index>(grain, 1), 1, concurrency(exec)));
}

void run_workers(Executor exec, const char* label, Index items, int workers,
                 const std::function<void(WorkerRange)>& body) {
  const auto run_worker = [&](Index worker) {
    const KeepSubnormals subnormals;
    body(range_of_worker(static_cast<int>(worker), workers, items));
  };
  with_host_space(exec, [&](const auto& space) {
    Kokkos::parallel_for(for_tools(label), range_policy(space, workers), run_worker);
  });
}

Region::Region(const char* label) { Kokkos::Profiling::pushRegion(for_tools(label)); }

Region::~Region() { Kokkos::Profiling::popRegion(); }

}  // namespace karyon::detail
