// The host vector type: the compiler's own, as wide as the build's flags allow. Kokkos SIMD has one
// lane in CUDA builds, and wherever Kokkos was built for no particular CPU.
#pragma once

#include <karyon/detail/compiler.hpp>
#include <karyon/detail/complex.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "backend/scalar.hpp"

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

/// Whether an addition costs less than a multiply-add: AMD's cores have pipes for each.
#if defined(__znver2__) || defined(__znver3__) || defined(__znver4__) || defined(__znver5__) || \
    (defined(__x86_64__) && !defined(__FMA__))
inline constexpr bool additions_are_cheap = true;
#else
inline constexpr bool additions_are_cheap = false;
#endif

template <class T>
inline constexpr int lanes = vector_bytes / static_cast<int>(sizeof(T));

template <class T, int Count>
struct VectorOf {
  // GCC ignores the attribute on an alias declaration.
  typedef T type __attribute__((vector_size(sizeof(T) * Count)));  // NOLINT(modernize-use-using)
};

/// Takes the arithmetic operators, comparisons and `?:` lane by lane, and scalars as operands.
template <class T, int Count = lanes<T>>
using Vector = typename VectorOf<T, Count>::type;

/// A real or complex T in each lane.
template <class T, int Count = lanes<RealOf<T>>>
using Lanes =
    std::conditional_t<is_complex<T>, Complex<Vector<RealOf<T>, Count>>, Vector<RealOf<T>, Count>>;

template <class T, class Values>
KARYON_INLINE T lane_of(const Values& values, int lane) {
  if constexpr (is_complex<T>) {
    return {values.re[lane], values.im[lane]};
  } else {
    return values[lane];
  }
}

template <class T>
KARYON_INLINE void set_lane(Lanes<T>& values, int lane, T value) {
  if constexpr (is_complex<T>) {
    values.re[lane] = value.re;
    values.im[lane] = value.im;
  } else {
    values[lane] = value;
  }
}

// A packed struct, and not memcpy, which GCC may split into halves that pass through the stack.
template <class T, int Count = lanes<T>>
struct __attribute__((packed, may_alias)) Unaligned {
  Vector<T, Count> vector;
};

template <class T>
KARYON_INLINE Vector<T> load(const T* from) {
  return reinterpret_cast<const Unaligned<T>*>(from)->vector;
}

template <class T>
KARYON_INLINE void store(T* to, Vector<T> vector) {
  reinterpret_cast<Unaligned<T>*>(to)->vector = vector;
}

/// The first `count` lanes, or all if there are fewer, touching no other memory. The rest are 0.
template <class T>
KARYON_INLINE Vector<T> load_first(const T* from, int count) {
  if (count >= lanes<T>) return load(from);
#ifdef __AVX512F__
  const auto words = static_cast<__mmask16>((1U << count * sizeof(T) / 4) - 1);
  return same_bits<Vector<T>>(_mm512_maskz_loadu_epi32(words, from));
#elif defined(__AVX2__)
  const auto words = Vector<int>{0, 1, 2, 3, 4, 5, 6, 7} < count * int{sizeof(T) / 4};
  return same_bits<Vector<T>>(
      _mm256_maskload_epi32(reinterpret_cast<const int*>(from), same_bits<__m256i>(words)));
#else
  Vector<T> vector{};
  for (int lane = 0; lane < lanes<T> - 1; ++lane) vector[lane] = lane < count ? from[lane] : 0;
  return vector;
#endif
}

template <class T>
KARYON_INLINE void store_first(T* to, int count, Vector<T> vector) {
  if (count >= lanes<T>) return store(to, vector);
#ifdef __AVX512F__
  const auto words = static_cast<__mmask16>((1U << count * sizeof(T) / 4) - 1);
  _mm512_mask_storeu_epi32(to, words, same_bits<__m512i>(vector));
#else
  for (int lane = 0; lane < lanes<T> - 1; ++lane) {
    if (lane < count) to[lane] = vector[lane];
  }
#endif
}

inline constexpr int cache_line_bytes = 64;

/// Asks for a cache line in the second-level cache, which can wait for more lines than the first.
KARYON_INLINE void prefetch(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // or GCC drops a call of a function that does nothing else
}

/// The same for the element so many further on, which may lie past the array.
template <class T>
KARYON_INLINE void prefetch_ahead(const T* element, Index distance) {
  const auto bytes = static_cast<std::uintptr_t>(distance) * sizeof(T);
  prefetch(same_bits<const void*>(same_bits<std::uintptr_t>(element) + bytes));
}

template <class To, class From>
inline To convert(const From& vector) {
  return __builtin_convertvector(vector, To);
}

/// The vector whose lanes are lane_value(0), lane_value(1), ...
template <class T, int Count = lanes<T>, class LaneValue>
KARYON_INLINE Vector<T, Count> make_vector(const LaneValue& lane_value) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return Vector<T, Count>{static_cast<T>(lane_value(Lane))...};
  }
  (std::make_integer_sequence<int, Count>{});
}

template <class T>
KARYON_INLINE Vector<T> broadcast(T value) {
  return make_vector<T>([&](int /*lane*/) { return value; });
}

/// The same for a real or complex number.
template <class T>
KARYON_INLINE Lanes<T> spread(T number) {
  if constexpr (is_complex<T>) {
    return {broadcast(number.re), broadcast(number.im)};
  } else {
    return broadcast(number);
  }
}

/// Lane by lane, because GCC widens a whole vector in two halves, which it then has to join.
template <class V>
KARYON_INLINE Vector<double> to_doubles(const V& vector) {
#if defined(KARYON_X86) && !defined(__AVX512DQ__)
  // These convert no 64-bit integers. So each half becomes the low digits of a double, and only
  // their sum is rounded.
  using Words = Vector<std::uint64_t>;
  if constexpr (std::is_same_v<V, Words> || std::is_same_v<V, Vector<std::int64_t>>) {
    constexpr std::uint64_t bias = std::is_same_v<V, Words> ? 0 : std::uint64_t{1} << 63;
    const Words words = same_bits<Words>(vector) ^ bias;
    const auto high = same_bits<Vector<double>>(words >> 32 | same_bits<std::uint64_t>(0x1p84));
    const auto low =
        same_bits<Vector<double>>((words & 0xffffffff) | same_bits<std::uint64_t>(0x1p52));
    return (high - (0x1p84 + 0x1p52 + static_cast<double>(bias))) + low;
  }
#endif
  return make_vector<double>([&](int lane) { return vector[lane]; });
}

/// Whether a comparison holds in any lane.
template <class Mask>
KARYON_INLINE bool any(const Mask& mask) {
#if defined(KARYON_X86) && !defined(__AVX512F__)
  if constexpr (sizeof mask == vector_bytes)
    return KARYON_X86(movemask_epi8)(same_bits<Vector<long long>>(mask)) != 0;
#endif
  std::uint64_t bits = 0;
  for (const std::uint64_t part : same_bits<std::array<std::uint64_t, sizeof mask / 8>>(mask))
    bits |= part;
  return bits != 0;
}

/// Lane k is lane pick(k) of a followed by b, where `pick` depends on nothing else.
template <class T, class Pick>
KARYON_INLINE Vector<T> shuffle(Vector<T> a, Vector<T> b, const Pick& pick) {
#if defined(__GNUC__) && !defined(__clang__)
  using Number = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  return __builtin_shuffle(a, b, make_vector<Number>(pick));
#else
  return make_vector<T>(
      [&](int k) { return pick(k) < lanes<T> ? a[pick(k)] : b[pick(k) - lanes<T>]; });
#endif
}

/// The first parts of some pairs of numbers, and their second parts, in a struct of two vectors.
template <class Pair, bool Backwards = false, class T>
KARYON_INLINE Pair load_pairs(const T* from) {
  const auto place = [](int k) { return 2 * (Backwards ? lanes<T> - 1 - k : k); };
  const Vector<T> low = load(from);
  const Vector<T> high = load(from + lanes<T>);
  return {shuffle<T>(low, high, place), shuffle<T>(low, high, [&](int k) { return place(k) + 1; })};
}

template <class T>
KARYON_INLINE void store_pairs(T* to, Vector<T> first, Vector<T> second) {
  constexpr int count = lanes<T>;
  store(to, shuffle<T>(first, second, [](int k) { return k / 2 + k % 2 * count; }));
  store(to + count,
        shuffle<T>(first, second, [](int k) { return (k + count) / 2 + k % 2 * count; }));
}

template <class T, int Distance = lanes<T> / 2>
KARYON_INLINE T sum_of_lanes(Vector<T> vector) {
  vector += shuffle<T>(vector, vector, [](int lane) { return lane ^ Distance; });
  if constexpr (Distance > 1) return sum_of_lanes<T, Distance / 2>(vector);
  return vector[0];
}

/// Turns the rows of a square of numbers into its columns, by swapping ever smaller blocks.
template <class T, int Block = lanes<T> / 2>
KARYON_INLINE void transpose(Vector<T> (&rows)[lanes<T>]) {
  KARYON_UNROLL
  for (int row = 0; row < lanes<T>; ++row) {
    if ((row & Block) != 0) continue;
    const Vector<T> a = rows[row];
    const Vector<T> b = rows[row + Block];
    rows[row] = shuffle<T>(a, b, [](int k) { return k & Block ? lanes<T> + k - Block : k; });
    rows[row + Block] =
        shuffle<T>(a, b, [](int k) { return k & Block ? lanes<T> + k : k + Block; });
  }
  if constexpr (Block > 1) transpose<T, Block / 2>(rows);
}

/// The value as rounded, hidden from the compiler so that it is not fused into a later sum.
template <class V>
inline V unfused(V vector) {
  asm("" : KARYON_FLOAT_REGISTER(vector));
  return vector;
}

#ifdef __AVX512F__

// Without the masks, GCC 12 warns of its own header.
inline Vector<float> square_root(Vector<float> x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
inline Vector<double> square_root(Vector<double> x) { return _mm512_maskz_sqrt_pd(0xff, x); }
inline Vector<float, 8> square_root(Vector<float, 8> x) { return _mm256_sqrt_ps(x); }
inline Vector<double, 4> square_root(Vector<double, 4> x) { return _mm256_sqrt_pd(x); }

#elif defined(KARYON_X86)

inline Vector<float> square_root(Vector<float> x) { return KARYON_X86(sqrt_ps)(x); }
inline Vector<double> square_root(Vector<double> x) { return KARYON_X86(sqrt_pd)(x); }

#else

template <class V, std::enable_if_t<!std::is_floating_point_v<V>, int> = 0>
inline V square_root(V x) {
  for (std::size_t lane = 0; lane < sizeof x / sizeof x[0]; ++lane) x[lane] = std::sqrt(x[lane]);
  return x;
}

#endif

}  // namespace karyon::detail
