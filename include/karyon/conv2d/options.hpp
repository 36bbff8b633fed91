#pragma once

#include <array>
#include <concepts>
#include <tuple>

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

/// For lines and volumes too.
enum class Conv2dMethod {
  automatic,      ///< one of the next two, by the filter's extents
  direct,         ///< for few filters in a group
  implicit_gemm,  ///< for many
  blas_gemm,      ///< tiles of patches through KokkosBlas::gemm; needs Kokkos Kernels
  fft,            ///< for large filters. Errors are relative to the whole field, and a NaN spreads
  fastest         ///< fft or automatic, by the shapes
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

namespace detail {

struct LineStep : std::array<int, 1> {
  constexpr LineStep(int step) : array{step} {}
};

struct LinePadding : std::array<int, 2> {
  constexpr LinePadding(int both = 0) : array{both, both} {}
  constexpr LinePadding(int left, int right) : array{left, right} {}
};

struct VolumePadding : std::array<int, 6> {
  constexpr VolumePadding() : array{} {}
  constexpr VolumePadding(int planes, int rows, int columns)
      : array{planes, rows, columns, planes, rows, columns} {}
  constexpr VolumePadding(int front, int top, int left, int back, int bottom, int right)
      : array{front, top, left, back, bottom, right} {}
};

template <int Axes>
inline constexpr auto unit_steps = [] {
  std::array<int, Axes> steps{};
  steps.fill(1);
  return steps;
}();
template <>
inline constexpr LineStep unit_steps<1> = 1;

template <int Axes>
struct ConvOptions {
  using Steps = std::remove_const_t<decltype(unit_steps<Axes>)>;
  using Sides = std::tuple_element_t<Axes - 1, std::tuple<LinePadding, Padding, VolumePadding>>;

  Steps stride = unit_steps<Axes>;  ///< in the order of the Views' axes
  Sides padding = {};  ///< before each axis and then after each, or one value for each axis
  Steps dilation = unit_steps<Axes>;
  int groups = 1;
  Boundary boundary = Boundary::constant;
  double fill = 0;
  SamePadding same = SamePadding::none;  ///< in place of `padding`
  bool flip = false;                     ///< reverses the taps, for true convolution
  double alpha = 1;                      ///< output = alpha (sum + bias) + beta output
  double beta = 0;                       ///< with 0, the output is not read
  Conv2dMethod method = Conv2dMethod::automatic;
};

}  // namespace detail

using Conv1dOptions = detail::ConvOptions<1>;
using Conv2dOptions = detail::ConvOptions<2>;
using Conv3dOptions = detail::ConvOptions<3>;

}  // namespace karyon
