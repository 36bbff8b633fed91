// What the peers from the CUDA toolkit share.
#pragma once

#include <cuda_runtime_api.h>
#include <Kokkos_Core.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "perf/peer.hpp"

namespace karyon::perf {

/// The stream that the timer fences.
inline cudaStream_t timed_stream() {
#ifdef KOKKOS_ENABLE_CUDA
  return Kokkos::Cuda().cuda_stream();
#else
  return nullptr;  // only the linter reads this file without CUDA
#endif
}

/// Every one of these libraries reports success as 0.
template <class Status>
void succeed(Status status) {
  if (status != Status{})
    throw std::runtime_error("the peer returned status " + std::to_string(status));
}

/// The form of a routine that takes T.
template <class T, class ForFloat, class ForDouble>
auto for_scalar(ForFloat* for_float, ForDouble* for_double) {
  return std::get < std::is_same_v<T, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

/// A handle that `create` fills in, and that `destroy` releases after its last use.
template <class Handle, class Status>
auto owned(Status (*create)(Handle*), Status (*destroy)(Handle)) {
  Handle handle{};
  succeed(create(&handle));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, destroy);
}

}  // namespace karyon::perf
