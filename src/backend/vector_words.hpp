// The products and comparisons that modular arithmetic needs of host vectors.
#pragma once

#include "backend/vector.hpp"

namespace karyon::detail {

using WideWords = Vector<std::uint64_t>;

/// Whether vectors multiply 64-bit words faster than one word at a time does.
inline constexpr bool has_wide_products = vector_bytes > 16;

/// Whether a vector has one instruction for fused().
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
inline constexpr bool has_fused = true;
#else
inline constexpr bool has_fused = false;
#endif

inline Vector<double> fused(Vector<double> a, Vector<double> b, Vector<double> c) {
#if defined(KARYON_X86) && defined(__FMA__)
  return KARYON_X86(fmadd_pd)(a, b, c);
#elif defined(__aarch64__)
  return vfmaq_f64(c, a, b);
#else
  return make_vector<double>([&](int lane) { return std::fma(a[lane], b[lane], c[lane]); });
#endif
}

/// Of the lower halves of each lane.
inline WideWords product_of_halves(WideWords a, WideWords b) {
  using Register [[maybe_unused]] = Vector<long long>;
#ifdef __AVX512F__  // without the mask, GCC 12 warns of its own header
  return same_bits<WideWords>(
      _mm512_maskz_mul_epu32(0xff, same_bits<Register>(a), same_bits<Register>(b)));
#elif defined(KARYON_X86)
  return same_bits<WideWords>(
      KARYON_X86(mul_epu32)(same_bits<Register>(a), same_bits<Register>(b)));
#else
  return (a & 0xffffffff) * (b & 0xffffffff);
#endif
}

inline Vector<std::uint32_t> high_product(Vector<std::uint32_t> a, Vector<std::uint32_t> b) {
#ifdef __aarch64__
  return vuzp2q_u32(vreinterpretq_u32_u64(vmull_u32(vget_low_u32(a), vget_low_u32(b))),
                    vreinterpretq_u32_u64(vmull_high_u32(a, b)));
#else
  const auto x = same_bits<WideWords>(a);
  const auto y = same_bits<WideWords>(b);
  const WideWords of_low = product_of_halves(x, y) >> 32;
  const WideWords of_high = product_of_halves(x >> 32, y >> 32) & 0xffffffff00000000;
  return same_bits<Vector<std::uint32_t>>(of_low | of_high);
#endif
}

inline WideWords high_product(WideWords a, WideWords b) {
  const WideWords middle = product_of_halves(a >> 32, b) + (product_of_halves(a, b) >> 32);
  const WideWords other = product_of_halves(a, b >> 32) + (middle & 0xffffffff);
  return product_of_halves(a >> 32, b >> 32) + (middle >> 32) + (other >> 32);
}

/// It may be 2 less.
inline WideWords rough_high_product(WideWords a, WideWords b) {
  return product_of_halves(a >> 32, b >> 32) + (product_of_halves(a >> 32, b) >> 32) +
         (product_of_halves(a, b >> 32) >> 32);
}

inline bool any_at_least(Vector<std::uint32_t> x, std::uint32_t bound) {
#ifdef __AVX512F__
  return _mm512_cmpge_epu32_mask(same_bits<__m512i>(x), same_bits<__m512i>(broadcast(bound))) != 0;
#else
  return any(x >= bound);
#endif
}

inline bool any_at_least(WideWords x, std::uint64_t bound) {
#ifdef __AVX512F__
  return _mm512_cmpge_epu64_mask(same_bits<__m512i>(x), same_bits<__m512i>(broadcast(bound))) != 0;
#else
  return any(x >= bound);
#endif
}

#ifdef __AVX512IFMA__
inline constexpr bool has_products_of_52_bits = true;

inline WideWords add_low_52(WideWords sum, WideWords a, WideWords b) {
  return same_bits<WideWords>(
      _mm512_madd52lo_epu64(same_bits<__m512i>(sum), same_bits<__m512i>(a), same_bits<__m512i>(b)));
}

inline WideWords add_high_52(WideWords sum, WideWords a, WideWords b) {
  return same_bits<WideWords>(
      _mm512_madd52hi_epu64(same_bits<__m512i>(sum), same_bits<__m512i>(a), same_bits<__m512i>(b)));
}
#else
inline constexpr bool has_products_of_52_bits = false;
#endif

}  // namespace karyon::detail
