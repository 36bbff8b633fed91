#pragma once

#include <array>

namespace karyon {

/// What the padding holds. The comments show the two cells left of `a b c d`.
enum class Boundary {
  constant,   ///< 0 0
  clamp,      ///< a a
  periodic,   ///< c d
  symmetric,  ///< b a
  mirror      ///< c b
};

struct Conv2dOptions {
  std::array<int, 2> stride{1, 1};         ///< down, across
  std::array<int, 4> padding{0, 0, 0, 0};  ///< top, left, bottom, right
  std::array<int, 2> dilation{1, 1};       ///< down, across
  int groups = 1;
  Boundary boundary = Boundary::constant;
};

}  // namespace karyon
