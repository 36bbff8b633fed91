// What the ways to an exact product share. A scheme cuts each operand into pieces, which are
// limbs or residues. Some pairs of pieces are multiplied by a transform, and the results add up to
// the product. A scheme gives:
//
//   fold                  the coefficients in a point
//   schedule(norms)       how many pieces each operand needs
//   partners(schedule, j) the pieces of a that meet piece j of b
//   ring(piece)           the transform's arithmetic
//   reader(piece)         from words to a point
//   adder(schedule, i, j) from the points of a pair's product to their sums
//   result(schedule, sum) from a sum to a word
//   slot(piece)           where a prepared operand keeps each piece that it may be asked for
#pragma once

#include <type_traits>

#include "backend/shared_math.hpp"

namespace karyon::detail::polynomial_kernels {

/// The squares of the Euclidean norms of a product's operands, or bounds on them.
struct Norms {
  double a;
  double b;
};

struct Schedule {
  int pieces_of_a;
  int pieces_of_b;
};

struct Piece {
  int index;
  int count;
};

struct PieceRange {
  int begin;
  int end;
};

/// A scheme works on one product in a GPU thread, and on a vector of them on the host.
struct OneLane {
  template <class T>
  using Of = T;

  template <class To, class From>
  KARYON_INLINE static To cast(From x) {
    return static_cast<To>(x);
  }

  template <class T, class Other, class Function>
  KARYON_INLINE static T each(T x, Other other, const Function& function) {
    return function(x, other);
  }
};

}  // namespace karyon::detail::polynomial_kernels
