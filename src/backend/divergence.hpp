// Work that only some threads of a warp have.
#pragma once

#include <Kokkos_Atomic.hpp>
#include <Kokkos_BitManipulation.hpp>
#include <karyon/detail/compiler.hpp>

#include <cstdint>

namespace karyon::detail {

/// Calls `visit(k)` for each bit k that is set. A warp may otherwise stay split after such a loop,
/// and run all that follows once for each of its parts.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_bit(std::uint32_t bits, const Visit& visit) {
#ifdef __CUDA_ARCH__
  const unsigned together = __activemask();
  KARYON_NO_UNROLL
  for (; __any_sync(together, bits != 0); bits &= bits - 1) {
    if (bits != 0) visit(__ffs(bits) - 1);
  }
#else
  KARYON_NO_UNROLL
  for (; bits != 0; bits &= bits - 1) visit(Kokkos::countr_zero(bits));
#endif
}

/// An atomic increment in device memory, with no branch around it.
KOKKOS_FORCEINLINE_FUNCTION void increment_if(bool condition, std::uint64_t* count) {
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p red.global.add.u64 [%0], 1; }" ::"l"(
                   __cvta_generic_to_global(count)),
               "r"(condition ? 1 : 0));
#else
  if (condition) Kokkos::atomic_inc(count);
#endif
}

/// Sets a word in scratch to 0, and returns what it was.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t scratch_take(std::uint32_t* word) {
#ifdef __CUDA_ARCH__
  return atomicExch(word, 0);
#else
  return Kokkos::atomic_exchange(word, 0U);
#endif
}

}  // namespace karyon::detail
