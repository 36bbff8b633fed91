// What code that never sees Kokkos_Core.hpp, and so compiles quickly, may ask of an Executor.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/strided.hpp>

#include <functional>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define KARYON_HAS_DEVICE
#endif

namespace karyon::detail {

#ifdef KARYON_SIMULATED_DEVICE
// The tests build the GPU kernels for the host too, and send every call to them.
inline constexpr bool has_device = true;
inline bool on_device(Executor /*exec*/) { return true; }
#else
#ifdef KARYON_HAS_DEVICE
inline constexpr bool has_device = true;
#else
inline constexpr bool has_device = false;
#endif
inline bool on_device(Executor exec) { return exec.kind == Executor::Kind::device; }
#endif

/// The number of threads that the instance runs at once.
int concurrency(Executor exec);

void wait_for(Executor exec, const char* label);

/// A thread's share of the items of a host kernel: [begin, end).
struct Share {
  int worker;
  Index begin;
  Index end;
};

/// The share of `worker` when `workers` threads split `items` items evenly.
Share share_of(int worker, int workers, Index items);

/// How many threads should split `items` items, so that each gets at least `grain` of them.
int worker_count(Executor exec, Index items, Index grain = 1);

/// A host kernel: one parallel_for that splits `items` items evenly between `workers` calls of
/// `body`.
void for_each_share(Executor exec, const char* label, Index items, int workers,
                    const std::function<void(Share)>& body);

/// A Kokkos Tools region.
class Region {
 public:
  explicit Region(const char* label);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();
};

}  // namespace karyon::detail
