// What kernels in a user's file need of a GPU beyond Kokkos, each beside its portable form.
#pragma once

#include <Kokkos_Array.hpp>
#include <Kokkos_Atomic.hpp>
#include <Kokkos_BitManipulation.hpp>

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

/// Atomics on one address take turns. So where several threads of a warp share theirs, one of them
/// gets the sum of their terms, and the others get false.
template <class Term>
KOKKOS_FORCEINLINE_FUNCTION bool join_in_warp([[maybe_unused]] const void* address,
                                              [[maybe_unused]] Term& term) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const unsigned present = __activemask();
  const auto place = reinterpret_cast<unsigned long long>(address);
  // Matching is slow where all differ, so see first whether one thread has company.
  const auto hint = static_cast<unsigned>(place);
  if (__popc(__ballot_sync(present, hint == __shfl_sync(present, hint, __ffs(present) - 1))) < 4)
    return true;

  const unsigned peers = __match_any_sync(present, place);
  const int lane = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
  // A thread has the terms of the peers from itself up to `next`, and each round doubles those.
  for (int next = __ffs(peers & ~1U << lane) - 1; __any_sync(present, next >= 0);) {
    const int from = next >= 0 ? next : lane;
    auto words = Kokkos::bit_cast<Kokkos::Array<unsigned, sizeof(Term) / 4>>(term);
    for (std::size_t k = 0; k < words.size(); ++k) words[k] = __shfl_sync(present, words[k], from);
    if (next >= 0) term += Kokkos::bit_cast<Term>(words);
    next = __shfl_sync(present, next, from);
  }
  return lane == __ffs(peers) - 1;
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
