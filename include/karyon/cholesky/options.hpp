#pragma once

namespace karyon {

/// The triangle that holds a matrix or its factor: A = L L^H, or A = U^H U.
enum class Triangle { lower, upper };

struct CholeskyOptions {
  Triangle triangle = Triangle::lower;
  /// The input is the factor of the matrix, and `info` names its first diagonal entry that is not a
  /// positive finite number.
  bool factored = false;
};

}  // namespace karyon
