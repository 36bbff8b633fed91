#pragma once

#include <array>
#include <concepts>

namespace karyon {

/// What the padding holds. The comments show the two cells left of `a b c d`.
enum class Boundary {
  constant,   ///< the fill value twice
  clamp,      ///< a a
  periodic,   ///< c d
  symmetric,  ///< b a
  mirror      ///< c b
};

/// Pads so that an axis of h cells has ceil(h / stride) outputs, and says where an odd cell goes.
enum class SamePadding { none, odd_last, odd_first };

enum class Conv2dMethod {
  automatic,      ///< one of the next two, by the filter's extents
  direct,         ///< for few filters in a group
  implicit_gemm,  ///< for many
  blas_gemm       ///< tiles of patches through KokkosBlas::gemm; needs Kokkos Kernels
};

/// The cells that are added on the top, left, bottom and right.
struct Padding : std::array<int, 4> {
  constexpr Padding() : Padding(0, 0) {}
  /// The same on both sides of each axis.
  constexpr Padding(int rows, int columns) : Padding(rows, columns, rows, columns) {}
  constexpr Padding(int top, int left, int bottom, int right) : array{top, left, bottom, right} {}
  // A template, or a short list in braces would become an array that ends in zeros.
  template <std::same_as<std::array<int, 4>> Sides>
  constexpr Padding(const Sides& sides) : array(sides) {}

  Padding(int) = delete;            // give {rows, columns}, or {top, left, bottom, right}
  Padding(int, int, int) = delete;  // give {rows, columns}, or {top, left, bottom, right}
};

struct Conv2dOptions {
  std::array<int, 2> stride{1, 1};  ///< down, across
  Padding padding = {};
  std::array<int, 2> dilation{1, 1};  ///< down, across
  int groups = 1;
  Boundary boundary = Boundary::constant;
  double fill = 0;
  SamePadding same = SamePadding::none;  ///< in place of `padding`
  bool flip = false;                     ///< reverses the taps, for true convolution
  double alpha = 1;                      ///< output = alpha (sum + bias) + beta output
  double beta = 0;                       ///< with 0, the output is not read
  Conv2dMethod method = Conv2dMethod::automatic;
};

}  // namespace karyon
