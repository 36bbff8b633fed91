// The host vector type: the compiler's own, as wide as the build's flags allow. Kokkos SIMD has one
// lane in CUDA builds, and wherever Kokkos was built for no particular CPU.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "support/compiler.hpp"
#include "support/scalar.hpp"

namespace karyon::detail {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#define KARYON_X86(operation) _mm512_##operation
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#define KARYON_X86(operation) _mm256_##operation
#else
inline constexpr int vector_bytes = 16;
#ifdef __SSE2__
#define KARYON_X86(operation) _mm_##operation
#endif
#endif

template <class T>
inline constexpr int lanes = vector_bytes / static_cast<int>(sizeof(T));

template <class T, int Lanes>
struct VectorOf {
  // GCC ignores the attribute on an alias declaration.
  typedef T type __attribute__((vector_size(sizeof(T) * Lanes)));  // NOLINT(modernize-use-using)
};

/// Takes the arithmetic operators, comparisons and `?:` lane by lane, and scalars as operands.
template <class T, int Lanes = lanes<T>>
using Vector = typename VectorOf<T, Lanes>::type;

// A packed struct, and not memcpy, which GCC may split into halves that pass through the stack.
template <class T>
struct __attribute__((packed, may_alias)) Unaligned {
  Vector<T> vector;
};

template <class T>
KARYON_INLINE Vector<T> load(const T* from) {
  return reinterpret_cast<const Unaligned<T>*>(from)->vector;
}

template <class T>
KARYON_INLINE void store(T* to, Vector<T> vector) {
  reinterpret_cast<Unaligned<T>*>(to)->vector = vector;
}

template <class To, class From>
inline To convert(const From& vector) {
  return __builtin_convertvector(vector, To);
}

/// The vector whose lanes are lane_value(0), lane_value(1), ...
template <class T, int Lanes = lanes<T>, class LaneValue>
KARYON_INLINE Vector<T, Lanes> make_vector(const LaneValue& lane_value) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return Vector<T, Lanes>{static_cast<T>(lane_value(Lane))...};
  }
  (std::make_integer_sequence<int, Lanes>{});
}

template <class T>
KARYON_INLINE Vector<T> broadcast(T value) {
  return make_vector<T>([&](int /*lane*/) { return value; });
}

/// Lane by lane, because GCC widens a whole vector in two halves, which it then has to join.
template <class V>
KARYON_INLINE Vector<double> to_doubles(const V& vector) {
  return make_vector<double>([&](int lane) { return vector[lane]; });
}

inline double largest_lane(Vector<double> vector) {
  double result = vector[0];
  for (int lane = 1; lane < lanes<double>; ++lane) result = larger(result, vector[lane]);
  return result;
}

/// Whether a comparison holds in any lane.
template <class Mask>
KARYON_INLINE bool any(const Mask& mask) {
  std::uint64_t bits = 0;
  for (const std::uint64_t part : same_bits<std::array<std::uint64_t, sizeof mask / 8>>(mask))
    bits |= part;
  return bits != 0;
}

/// The value as rounded, hidden from the compiler so that it is not fused into a later sum.
template <class V>
inline V unfused(V vector) {
#ifdef KARYON_X86
  asm("" : "+v"(vector));
#else
  asm("" : "+m"(vector));
#endif
  return vector;
}

#ifdef KARYON_X86

inline Vector<float> inverse_root(Vector<float> x) { return 1.0F / KARYON_X86(sqrt_ps)(x); }
inline Vector<double> inverse_root(Vector<double> x) { return 1.0 / KARYON_X86(sqrt_pd)(x); }

inline Vector<std::uint32_t> high_product(Vector<std::uint32_t> a, Vector<std::uint32_t> b) {
  using Pairs = Vector<std::uint64_t>;
  const auto multiply_low_halves = [](Pairs x, Pairs y) {
    using Register = Vector<long long>;
    return same_bits<Pairs>(KARYON_X86(mul_epu32)(same_bits<Register>(x), same_bits<Register>(y)));
  };
  const auto x = same_bits<Pairs>(a);
  const auto y = same_bits<Pairs>(b);
  const Pairs even = multiply_low_halves(x, y) >> 32;
  const Pairs odd = multiply_low_halves(x >> 32, y >> 32) & 0xffffffff00000000;
  return same_bits<Vector<std::uint32_t>>(even | odd);
}

#else

template <class V>
inline V inverse_root(V x) {
  for (std::size_t lane = 0; lane < sizeof x / sizeof x[0]; ++lane)
    x[lane] = 1 / std::sqrt(x[lane]);
  return x;
}

inline Vector<std::uint32_t> high_product(Vector<std::uint32_t> a, Vector<std::uint32_t> b) {
  for (int lane = 0; lane < lanes<std::uint32_t>; ++lane) a[lane] = high_product(a[lane], b[lane]);
  return a;
}

#endif

}  // namespace karyon::detail
