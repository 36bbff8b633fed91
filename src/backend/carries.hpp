// 64-bit sums with their carries. CUDA's compiler would find each by two more comparisons.
#pragma once

#include <karyon/detail/compiler.hpp>

#include <cstdint>

namespace karyon::detail {

struct Carried {
  std::uint64_t word;
  std::uint32_t mask;  ///< all ones if the operation carried or borrowed, and otherwise 0
};

KOKKOS_FORCEINLINE_FUNCTION Carried add_with_carry(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  Carried sum;
  asm("add.cc.u64 %0, %2, %3; addc.u32 %1, 0, 0;"
      : "=l"(sum.word), "=r"(sum.mask)
      : "l"(a), "l"(b));
  return {sum.word, 0 - sum.mask};
#else
  return {a + b, 0 - static_cast<std::uint32_t>(a + b < a)};
#endif
}

KOKKOS_FORCEINLINE_FUNCTION Carried subtract_with_borrow(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  Carried difference;
  asm("sub.cc.u64 %0, %2, %3; subc.u32 %1, 0, 0;"
      : "=l"(difference.word), "=r"(difference.mask)
      : "l"(a), "l"(b));
  return difference;
#else
  return {a - b, 0 - static_cast<std::uint32_t>(a < b)};
#endif
}

}  // namespace karyon::detail
