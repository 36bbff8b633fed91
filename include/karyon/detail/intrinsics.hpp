// What kernels in a user's file need of a GPU beyond Kokkos, each beside its portable form.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <type_traits>

namespace karyon::detail {

/// A number that differs between the blocks of GPU threads that run at the same time.
KOKKOS_FORCEINLINE_FUNCTION unsigned block_number() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return blockIdx.x;
#elif defined(__SYCL_DEVICE_ONLY__) && __INTEL_LLVM_COMPILER >= 20250000
  return sycl::ext::oneapi::this_work_item::get_nd_item<3>().get_group_linear_id();
#elif defined(__SYCL_DEVICE_ONLY__)
  return sycl::ext::oneapi::experimental::this_nd_item<3>().get_group_linear_id();
#else
  return 0;
#endif
}

/// Where a whole warp adds to one place, its atomics would take turns. Then one thread gets the
/// sums of all, and the others get false.
KOKKOS_FORCEINLINE_FUNCTION bool join_in_warp([[maybe_unused]] unsigned place,
                                              [[maybe_unused]] double& first,
                                              [[maybe_unused]] double& second) {
#ifdef __CUDA_ARCH__
  if (__activemask() != ~0U || !__all_sync(~0U, place == __shfl_sync(~0U, place, 0))) return true;
  for (int distance = 16; distance > 0; distance /= 2) {
    first += __shfl_xor_sync(~0U, first, distance);
    second += __shfl_xor_sync(~0U, second, distance);
  }
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32 == 0;
#else
  return true;
#endif
}

/// The same address in scratch. Only a pointer that is derived from a __shared__ array gets
/// shared-memory instructions from nvcc.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* known_as_scratch(void* address) {
#ifdef __CUDA_ARCH__
  extern __shared__ char shared_memory[];
  address =
      shared_memory + (__cvta_generic_to_shared(address) - __cvta_generic_to_shared(shared_memory));
#endif
  return static_cast<T*>(address);
}

/// Adds to a number in scratch, and returns what it was. CUDA's own atomic is several times faster
/// there than that of Kokkos, and merges the lanes that add one to the same counter.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scratch_add(T* number, std::type_identity_t<T> addend) {
#ifdef __CUDA_ARCH__
  return atomicAdd(number, addend);
#else
  return Kokkos::atomic_fetch_add(number, addend);
#endif
}

}  // namespace karyon::detail
