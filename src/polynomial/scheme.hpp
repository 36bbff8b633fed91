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
//   finisher(schedule)    from a sum to a word
//   of_prime(number)      the scheme of the items that have one prime of a basis
//   slot(piece)           where a prepared operand keeps each piece that it may be asked for
#pragma once

#include <type_traits>

#include "math/lanes.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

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

}  // namespace karyon::detail::polynomial_kernels
