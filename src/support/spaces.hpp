// From an Executor back to the Kokkos execution space instance that it stands for.
#pragma once

#include <Kokkos_Core.hpp>

#include "support/execution.hpp"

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

/// Keeps a large functor in the launch's arguments; in constant memory it would make the host wait.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// The range [0, count) on `space`, indexed in 64 bits.
template <class Space>
auto range_policy(const Space& space, Index count) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, LightWeight>(space, 0, count);
}

/// A general kernel: calls `kernel` with every index in [0, count), on any back end.
template <class Kernel>
void for_each_index(Executor exec, const char* label, Index count, const Kernel& kernel) {
  with_space(exec, [&](const auto& space) {
    Kokkos::parallel_for(label, range_policy(space, count), kernel);
  });
}

/// The same for a kernel that only GPU paths use, and that is not compiled for the host spaces.
template <class Kernel>
void for_each_device_index(Executor exec, const char* label, Index count, const Kernel& kernel) {
  Kokkos::parallel_for(label, range_policy(device_space(exec), count), kernel);
}

}  // namespace karyon::detail
