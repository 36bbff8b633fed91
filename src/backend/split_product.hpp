// A warp's matrix product in float, by the matrix instruction of TF32. Each factor is split in two
// parts of 11 bits, and all products of parts but the smallest are taken. The portable form is
// slow.
#pragma once

#include "backend/scalar.hpp"

namespace karyon::detail {

/// Scaled so that neither part is subnormal. The instruction ignores the last 13 bits of each.
struct SplitFloat {
  static constexpr float scale = 0x1p24F;
  static constexpr std::uint32_t kept_bits = 0xffffe000;

  std::uint32_t high;
  std::uint32_t low;
};

KOKKOS_FORCEINLINE_FUNCTION SplitFloat split_float(float value) {
  const float scaled = value * SplitFloat::scale;
  const std::uint32_t high = (same_bits<std::uint32_t>(scaled) + 0x1000) & SplitFloat::kept_bits;
  return {high, same_bits<std::uint32_t>(scaled - same_bits<float>(high))};
}

inline constexpr int split_product_depth = 16;

/// Adds a product of that depth, which all 32 lanes of a warp take together. Lanes 4 g to 4 g + 3
/// share their rows, whose entries are left(row, k). Of each 8 columns of right(column, k), lane
/// 4 g + c has the sums 2 c and 2 c + 1.
///
/// The instruction rounds towards zero, so only the sum of these 16 terms is left to it. That errs
/// by at most 40 u times the sum of their magnitudes; or else a sum is not finite, as it is for
/// factors past 2^103 and terms past 2^75.
template <int Rows, int Columns, class Left, class Right>
KOKKOS_FORCEINLINE_FUNCTION void add_split_product(float (&sums)[Rows][Columns], int lane,
                                                   const Left& left, const Right& right) {
  constexpr float unscale = 1 / (SplitFloat::scale * SplitFloat::scale);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto term = [lane](int i) { return i / 2 * 8 + lane % 4 * 2 + i % 2; };
  SplitFloat a[Rows][4];
  KARYON_UNROLL
  for (int i = 0; i < 4 * Rows; ++i) a[i / 4][i % 4] = split_float(left(i / 4, term(i % 4)));
  KARYON_UNROLL
  for (int column = 0; column < Columns; column += 2) {
    SplitFloat b[4];
    KARYON_UNROLL
    for (int i = 0; i < 4; ++i) b[i] = split_float(right(4 * column + lane / 4, term(i)));
    float parts[Rows / 2][4] = {};
    // The small products come first.
    KARYON_UNROLL
    for (int step = 0; step < 6; ++step) {
      const int k = step % 2 * 2;
      const auto x = [&](const SplitFloat& own) { return step / 2 == 0 ? own.low : own.high; };
      const auto y = [&](const SplitFloat& own) { return step / 2 == 1 ? own.low : own.high; };
      KARYON_UNROLL
      for (int row = 0; row < Rows; row += 2) {
        float* const part = parts[row / 2];
        asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(part[0]), "+f"(part[1]), "+f"(part[2]), "+f"(part[3])
            : "r"(x(a[row][k])), "r"(x(a[row + 1][k])), "r"(x(a[row][k + 1])),
              "r"(x(a[row + 1][k + 1])), "r"(y(b[k])), "r"(y(b[k + 1])));
      }
    }
    KARYON_UNROLL
    for (int i = 0; i < 2 * Rows; ++i) sums[i / 2][column + i % 2] += unscale * parts[i / 4][i % 4];
  }
#else
  const auto kept = [](std::uint32_t bits) {
    return same_bits<float>(bits & SplitFloat::kept_bits);
  };
  for (int row = 0; row < Rows; ++row) {
    for (int column = 0; column < Columns; ++column) {
      float part = 0;
      for (int k = 0; k < split_product_depth; ++k) {
        const SplitFloat a = split_float(left(row, k));
        const SplitFloat b = split_float(right(column / 2 * 8 + lane % 4 * 2 + column % 2, k));
        part +=
            kept(a.low) * kept(b.high) + kept(a.high) * kept(b.low) + kept(a.high) * kept(b.high);
      }
      sums[row][column] += unscale * part;
    }
  }
#endif
}

}  // namespace karyon::detail
