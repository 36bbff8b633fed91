// Arithmetic on 32-bit words that a GPU's compiler would otherwise do at length.
#pragma once

#include <karyon/detail/compiler.hpp>

#include <cstdint>

namespace karyon::detail {

/// a b + c.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t wide_multiply_add(std::int32_t a, std::int32_t b,
                                                           std::int64_t c) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(c) : "r"(a), "r"(b));
  return c;
#else
  return std::int64_t{a} * b + c;
#endif
}

/// sum + a b modulo 2^64, in three multiply-adds.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t add_product(std::uint64_t sum, std::uint64_t a,
                                                      std::uint64_t b) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .u32 a0, a1, b0, b1, s0, s1; mov.b64 {a0, a1}, %1; mov.b64 {b0, b1}, %2;"
      "mov.b64 {s0, s1}, %0; mad.lo.cc.u32 s0, a0, b0, s0; madc.hi.u32 s1, a0, b0, s1;"
      "mad.lo.u32 s1, a0, b1, s1; mad.lo.u32 s1, a1, b0, s1; mov.b64 %0, {s0, s1}; }"
      : "+l"(sum)
      : "l"(a), "l"(b));
  return sum;
#else
  return sum + a * b;
#endif
}

/// Adds the carry of a + b to a number of 1 to 3 words, lowest first.
template <int Count>
KOKKOS_FORCEINLINE_FUNCTION void add_carry_of(std::uint32_t a, std::uint32_t b,
                                              std::uint32_t* words) {
#ifdef __CUDA_ARCH__
  if constexpr (Count == 1) {
    asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(a), "+r"(words[0]) : "r"(b));
  } else if constexpr (Count == 2) {
    asm("add.cc.u32 %0, %0, %3; addc.cc.u32 %1, %1, 0; addc.u32 %2, %2, 0;"
        : "+r"(a), "+r"(words[0]), "+r"(words[1])
        : "r"(b));
  } else {
    asm("add.cc.u32 %0, %0, %4; addc.cc.u32 %1, %1, 0; addc.cc.u32 %2, %2, 0; addc.u32 %3, %3, 0;"
        : "+r"(a), "+r"(words[0]), "+r"(words[1]), "+r"(words[2])
        : "r"(b));
  }
#else
  bool carry = a + b < a;
  for (int k = 0; k < Count && carry; ++k) carry = ++words[k] == 0;
#endif
}

/// The same number, which then stays in a register, and is not worked out again inside a loop.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T kept_in_register(T number) {
#ifdef __CUDA_ARCH__
  static_assert(sizeof(T) == 4);
  number = __shfl_sync(__activemask(), number, (threadIdx.x + threadIdx.y * blockDim.x) % 32);
#endif
  return number;
}

}  // namespace karyon::detail
