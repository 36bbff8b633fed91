// IEEE arithmetic for code that is compiled in a user's file, whatever that file's flags. Under
// fast-math a compiler reorders sums and assumes that no number is NaN or infinite, and the program
// flushes subnormal numbers to zero.
#pragma once

#include <Kokkos_BitManipulation.hpp>
#include <karyon/detail/compiler.hpp>

#include <cstdint>
#include <type_traits>

#if defined(KARYON_IEEE_FLAGS) && (defined(__FAST_MATH__) || __FINITE_MATH_ONLY__)
#error "A fast-math flag follows Karyon's own. Take it out of the targets that Karyon links to."
#endif

namespace karyon::detail {

/// The same value, of which the compiler then knows nothing.
template <class T>
KARYON_INLINE T opaque(T value) {
#if defined(KARYON_IEEE_FLAGS) || (defined(__NVCC__) && defined(__CUDA_ARCH__))
  // The library's own flags allow no such assumption, and nvcc makes none on the device.
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (sizeof(T) >= 4) asm volatile("" : "+v"(value));
#elif defined(KARYON_DEVICE_PASS)
  const volatile T copy = value;
  value = copy;
#else
  if constexpr (std::is_integral_v<T>) asm volatile("" : "+r"(value));
  if constexpr (!std::is_integral_v<T>) asm volatile("" : KARYON_FLOAT_REGISTER(value));
#endif
  return value;
}

/// a b, rounded, and so never fused with a later sum.
KOKKOS_FORCEINLINE_FUNCTION double rounded_product(double a, double b) {
  double product = a * b;
#if defined(__CUDA_ARCH__)
  asm("mul.rn.f64 %0, %1, %2;" : "=d"(product) : "d"(a), "d"(b));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(product));
#elif defined(KARYON_DEVICE_PASS)
  const volatile double copy = product;
  product = copy;
#else
  asm("" : KARYON_FLOAT_REGISTER(product));
#endif
  return product;
}

template <class Real>
struct Format {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  static constexpr Bits magnitude = ~Bits{0} >> 1;
  static constexpr Bits least_normal = Bits{1} << fraction_bits;
  static constexpr Bits infinity = magnitude - (least_normal - 1);
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION auto bits_of(Real x) {
  return opaque(Kokkos::bit_cast<typename Format<Real>::Bits>(x));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real quiet_nan() {
  return Kokkos::bit_cast<Real>(opaque(Format<Real>::infinity | Format<Real>::least_normal / 2));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(Real x) {
  return (bits_of(x) & Format<Real>::magnitude) > Format<Real>::infinity;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(Real x) {
  return (bits_of(x) & Format<Real>::magnitude) < Format<Real>::infinity;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_positive_finite(Real x) {
  return bits_of(x) - 1 < Format<Real>::infinity - 1;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_positive_normal(Real x) {
  return bits_of(x) - Format<Real>::least_normal <
         Format<Real>::infinity - Format<Real>::least_normal;
}

/// A float as a double, even if it is subnormal and the processor flushes those. Other numbers
/// stay as they are.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto unflushed(T number) {
  if constexpr (std::is_same_v<T, float>) {
    const std::uint32_t bits = bits_of(number);
    const std::uint32_t magnitude = bits & Format<float>::magnitude;
    if (magnitude >= Format<float>::least_normal) return static_cast<double>(number);
    return magnitude * (bits == magnitude ? 0x1p-149 : -0x1p-149);
  } else {
    return number;
  }
}

/// Whether the number is finite, and so far from zero that flushing subnormal numbers changes
/// neither it, nor its square in double, nor its order against any other.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_ordinary([[maybe_unused]] T number) {
  if constexpr (std::is_floating_point_v<T>) {
    constexpr auto least = Format<T>::least_normal * (sizeof(T) == 4 ? 1 : 1023 - 500);  // 2^-500
    return (bits_of(number) & Format<T>::magnitude) - least < Format<T>::infinity - least;
  } else {
    return true;
  }
}

/// A sum as it is rounded, and what that rounding lost.
struct SplitSum {
  double rounded;
  double lost;
};

KOKKOS_FORCEINLINE_FUNCTION SplitSum split_sum(double a, double b) {
  const double sum = opaque(opaque(a) + opaque(b));
  const double from_b = opaque(sum - a);
  return {sum, opaque(opaque(a - opaque(sum - from_b)) + opaque(b - from_b))};
}

/// While it lives, this host thread computes with subnormal numbers. No GPU flushes doubles.
class KeepSubnormals {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit KeepSubnormals(bool needed = true)
      : flushing_(needed ? control() & flush_bits : 0) {
    if (flushing_ != 0) set_control(control() & ~flush_bits);
  }
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;
  KOKKOS_FORCEINLINE_FUNCTION ~KeepSubnormals() {
    if (flushing_ != 0) set_control(control() | flushing_);
  }

 private:
#if defined(__x86_64__) && !defined(KARYON_DEVICE_PASS)
  using Word = std::uint32_t;
  static constexpr Word flush_bits = 0x8040;  // FTZ and DAZ

  KOKKOS_FORCEINLINE_FUNCTION static Word control() {
    Word word = 0;
    asm volatile("stmxcsr %0" : "=m"(word));
    return word;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void set_control(Word word) {
    asm volatile("ldmxcsr %0" : : "m"(word) : "memory");
  }
#elif defined(__aarch64__) && !defined(KARYON_DEVICE_PASS)
  using Word = std::uint64_t;
  static constexpr Word flush_bits = 1 << 24;  // FZ

  KOKKOS_FORCEINLINE_FUNCTION static Word control() {
    Word word = 0;
    asm volatile("mrs %0, fpcr" : "=r"(word));
    return word;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void set_control(Word word) {
    asm volatile("msr fpcr, %0" : : "r"(word) : "memory");
  }
#else
  using Word = unsigned;
  static constexpr Word flush_bits = 0;

  KOKKOS_FORCEINLINE_FUNCTION static Word control() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static void set_control(Word /*word*/) {}
#endif

  Word flushing_;
};

}  // namespace karyon::detail
