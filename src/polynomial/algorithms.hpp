#pragma once

#include <bit>
#include <cstdint>

#include "polynomial/target_ring.hpp"
#include "support/execution.hpp"

namespace karyon::detail::polynomial_kernels {

/// A checked negacyclic_multiply call. Word is std::uint32_t or std::uint64_t.
template <class Word>
struct Product {
  Strided<const Word, 2> a;
  Strided<const Word, 2> b;
  Strided<Word, 2> c;
  TargetRing ring;

  [[nodiscard]] KOKKOS_FUNCTION Index batch() const { return c.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION int length() const { return static_cast<int>(c.extent[1]); }
  [[nodiscard]] int log_length() const { return std::countr_zero(static_cast<unsigned>(length())); }
};

/// The squares of the Euclidean norms of a product's operands, which decide how much work it needs.
struct Norms {
  double a;
  double b;
};

inline constexpr int max_length = 1 << 16;
/// Up to this length a product fits in a team's scratch, and 16-bit limbs keep every FFT exact.
inline constexpr int max_fused_length = 1 << 12;
/// Below these lengths, the schoolbook sum is quicker than any transform.
inline constexpr int min_host_transform_length = 16;
inline constexpr int min_device_transform_length = 256;

/// Any length on any back end: one thread for each coefficient.
template <class Word>
void multiply_by_schoolbook(Executor exec, const Product<Word>& product);

// A team for each product, in one kernel, up to max_fused_length.
void multiply_by_fft_on_device(Executor exec, const Product<std::uint32_t>& product);
template <class Word>
void multiply_by_ntt_on_device(Executor exec, const Product<Word>& product);

/// For longer products on a GPU: a kernel for each pass of the NTT, through device memory.
template <class Word>
void multiply_by_ntt_in_passes(Executor exec, const Product<Word>& product);

// A vector lane for each product.
void multiply_by_fft_on_host(Executor exec, const Product<std::uint32_t>& product);
template <class Word>
void multiply_by_ntt_on_host(Executor exec, const Product<Word>& product);

}  // namespace karyon::detail::polynomial_kernels
