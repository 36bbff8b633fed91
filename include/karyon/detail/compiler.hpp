// Inlining, unrolling and registers, as each compiler spells them.
#pragma once

#include <Kokkos_Macros.hpp>

// KARYON_INLINE marks mathematics that GPU kernels run on scalars and host kernels run on vectors.
// nvcc refuses vectors in any function that could run on the device, so host kernels drop that
// mark.
#ifdef KARYON_HOST_KERNELS
#define KARYON_INLINE __attribute__((always_inline)) inline
#else
#define KARYON_INLINE KOKKOS_FORCEINLINE_FUNCTION
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define KARYON_DEVICE_PASS
#endif

// The operand of an empty asm statement that hides a floating-point value on the host.
#if defined(__x86_64__)
#define KARYON_FLOAT_REGISTER "+v"
#elif defined(__aarch64__)
#define KARYON_FLOAT_REGISTER "+w"
#else
#define KARYON_FLOAT_REGISTER "+m"
#endif

#define KARYON_PRAGMA(text) _Pragma(#text)

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define KARYON_UNROLL_WHOLE KARYON_PRAGMA(unroll)
#define KARYON_UNROLL_BY(count) KARYON_PRAGMA(unroll count)
#else
#define KARYON_UNROLL_WHOLE KARYON_PRAGMA(GCC unroll 16)
#define KARYON_UNROLL_BY(count) KARYON_PRAGMA(GCC unroll count)
#endif

// KARYON_UNROLL unrolls a loop of constant length whole, which keeps its arrays in registers. Code
// that gains nothing by that defines it as empty, and compiles several times as fast.
#ifndef KARYON_UNROLL
#define KARYON_UNROLL KARYON_UNROLL_WHOLE
#endif
#define KARYON_NO_UNROLL KARYON_UNROLL_BY(1)

// KARYON_WHERE_CALLED lets a template for host and device take a function that is for only one.
#ifdef __NVCC__
#define KARYON_WHERE_CALLED KARYON_PRAGMA(nv_exec_check_disable)
#else
#define KARYON_WHERE_CALLED
#endif

#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc warns of a GCC pragma, then passes it on as it should
#endif
