// What code that never sees Kokkos_Core.hpp, and so compiles quickly, may ask of an Executor.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/ieee.hpp>
#include <karyon/detail/strided.hpp>

#include <functional>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define KARYON_HAS_DEVICE
#endif

namespace karyon::detail {

/// Whether the instance takes the GPU kernels. On simulated teams every instance does, although its
/// memory is the host's.
bool on_device(Executor exec);

/// The number of threads that the instance runs at once.
int concurrency(Executor exec);

void wait_for(Executor exec, const char* label);

/// The items that one thread of a host kernel takes: [begin, end).
struct WorkerRange {
  int worker;
  Index begin;
  Index end;
};

/// The items of `worker` when `workers` threads split `items` items evenly.
WorkerRange range_of_worker(int worker, int workers, Index items);

/// How many threads should split `items` items, so that each gets at least `grain` of them.
int worker_count(Executor exec, Index items, Index grain = 1);

/// The most that a host kernel keeps on a thread's stack, so that a whole call needs under 64 kB.
inline constexpr Index max_stack_buffer_bytes = 40 << 10;

void run_workers(Executor exec, const char* label, Index items, int workers,
                 const std::function<void(WorkerRange)>& body);

/// A host kernel: one parallel_for that splits `items` items evenly between `workers` calls of
/// `body`. It allocates nothing, and so cannot fail after an earlier kernel has written.
template <class Body>
void for_each_worker(Executor exec, const char* label, Index items, int workers, const Body& body) {
  run_workers(exec, label, items, workers, std::cref(body));
}

/// The work of a call: a Kokkos Tools region, in which the calling thread keeps subnormal numbers.
class Region {
 public:
  explicit Region(const char* label);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

 private:
  KeepSubnormals subnormals_;
};

}  // namespace karyon::detail
