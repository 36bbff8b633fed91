// From an Executor back to the Kokkos execution space instance that it stands for.
#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/detail/light_weight.hpp>

#include <string>

#include "backend/execution.hpp"
#include "backend/first_launch.hpp"

namespace karyon::detail {

using DeviceSpace = Kokkos::DefaultExecutionSpace;

inline const DeviceSpace& device_space(Executor exec) {
  return *static_cast<const DeviceSpace*>(exec.instance);
}

template <class Function>
decltype(auto) with_host_space(Executor exec, const Function& function) {
#ifdef KOKKOS_ENABLE_SERIAL
  if (exec.kind == Executor::Kind::serial) {
    return function(*static_cast<const Kokkos::Serial*>(exec.instance));
  }
#endif
  return function(*static_cast<const Kokkos::DefaultHostExecutionSpace*>(exec.instance));
}

template <class Function>
decltype(auto) with_space(Executor exec, const Function& function) {
  if (exec.kind == Executor::Kind::device) return function(device_space(exec));
  return with_host_space(exec, function);
}

#if KOKKOS_VERSION < 40700
/// Older Kokkos allocates an error message for every bound that is a plain integer, right or wrong.
struct RangeBound {
  Index value;

  operator Index() const { return value; }
};
#else
using RangeBound = Index;
#endif

/// The range [0, count) on `space`, indexed in 64 bits. Kokkos 4 would allocate to choose a chunk.
template <class Space>
auto range_policy(const Space& space, Index count) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, LightWeight>(
      space, RangeBound{0}, RangeBound{count}, Kokkos::ChunkSize(1));
}

/// Kokkos takes a label as a string, whose allocation could fail between two kernels of a call.
/// Only a tool reads it.
inline std::string for_tools(const char* label) {
  return Kokkos::Tools::profileLibraryLoaded() ? label : "";
}

/// Calls `kernel` with every index in [0, count), for an instance that is on_device.
template <class Kernel>
void for_each_device_index(Executor exec, const char* label, Index count, const Kernel& kernel) {
  Kokkos::parallel_for(for_tools(label), range_policy(device_space(exec), count), kernel);
}

/// A general kernel: the same on any back end.
template <class Kernel>
void for_each_index(Executor exec, const char* label, Index count, const Kernel& kernel) {
#ifdef KARYON_HAS_DEVICE
  if (exec.kind == Executor::Kind::device) return for_each_device_index(exec, label, count, kernel);
#endif
  for_each_worker(exec, label, count, worker_count(exec, count), [&](WorkerRange own) {
    for (Index index = own.begin; index < own.end; ++index) kernel(index);
  });
}

#ifdef KOKKOS_ENABLE_CUDA
namespace {  // so that each file has its own

struct Nothing {
  KOKKOS_FUNCTION void operator()(Index /*index*/) const {}
};

const FirstLaunch first_launch_of_this_file([](Executor exec) {
  for_each_device_index(exec, "karyon::core::first_launch", 1, Nothing{});
});

}  // namespace
#endif

}  // namespace karyon::detail
