// What one GPU thread can do faster than plain C++ says, each beside its portable form.
#pragma once

#include <karyon/detail/intrinsics.hpp>

#include <cstdint>

#include "backend/packets.hpp"
#include "backend/scalar.hpp"

namespace karyon::detail {

/// The value, hidden from the compiler, so that what follows from it is worked out again on each
/// turn of a loop, and does not occupy registers throughout.
KOKKOS_FORCEINLINE_FUNCTION Index recomputed(Index value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(value));
#endif
  return value;
}

/// The address, hidden likewise, so that it is worked out once and not again for each offset.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* settled(T* address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
#endif
  return address;
}

/// Starts to copy a value from device memory to scratch. Where the GPU can do that without a
/// register, a thread keeps any number of loads in flight. Unless `Cached`, packets bypass the
/// first-level cache.
template <bool Cached, class T>
KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(T* to, const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  if constexpr (!Cached && alignof(T) == packet_bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(T)));
  } else {
    for (unsigned at = 0; at < sizeof(T); at += alignof(T)) {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address + at),
                   "l"(reinterpret_cast<const char*>(from) + at), "n"(alignof(T)));
    }
  }
#else
  *to = *from;
#endif
}

/// Lowers a word in scratch to `value`, if that is less.
KOKKOS_FORCEINLINE_FUNCTION void scratch_min(int* least, int value) {
#ifdef __CUDA_ARCH__
  atomicMin(least, value);
#else
  Kokkos::atomic_min(least, value);
#endif
}

/// Widens a range in scratch so that it holds [first, last].
KOKKOS_FORCEINLINE_FUNCTION void scratch_widen(int* least, int* greatest, int first, int last) {
  scratch_min(least, first);
#ifdef __CUDA_ARCH__
  atomicMax(greatest, last);
#else
  Kokkos::atomic_max(greatest, last);
#endif
}

/// Asks for the cache line at `address`, which will soon be read.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// A whole warp asks for `count` elements, which are aligned as packets and a whole number of them.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_by_warp(int lane, const T* first, int count) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (lane == 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first),
                 "r"(count * static_cast<int>(sizeof(T))));
  }
#else
  constexpr int line = 128 / sizeof(T);
  for (int k = lane * line; k < count; k += 32 * line) prefetch_line(first + k);
#endif
}

/// Reads what no thread of the launch writes, which the compiler may then do before any store. It
/// is 4 bytes, or two doubles that are aligned as a packet.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_constant(const T* address) {
#ifdef __CUDA_ARCH__
  using Bits = std::conditional_t<sizeof(T) == packet_bytes, double2, int>;
  return same_bits<T>(__ldg(reinterpret_cast<const Bits*>(address)));
#else
  return *address;
#endif
}

/// Reads a number, and brings its whole line to the cache that all teams share. Memory gives a line
/// at once faster than it gives its parts to several teams.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_with_line(const T* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  if constexpr (sizeof(T) == 8) {
    std::uint64_t bits;
    asm volatile("ld.global.L2::128B.u64 %0, [%1];" : "=l"(bits) : "l"(address));
    return same_bits<T>(bits);
  } else if constexpr (sizeof(T) == 4) {
    std::uint32_t bits;
    asm volatile("ld.global.L2::128B.u32 %0, [%1];" : "=r"(bits) : "l"(address));
    return same_bits<T>(bits);
  }
#endif
  return *address;
}

}  // namespace karyon::detail
