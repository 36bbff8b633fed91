#pragma once

#include <karyon/detail/compiler.hpp>

namespace karyon {
namespace detail {

template <class Real>
struct PivotShares {
  Real first;
  Real step;

  /// What pivot j, counted from 0, must exceed. In this order no part of it is the same for all
  /// matrices, which a GPU would keep in registers throughout.
  template <class Entry>
  [[nodiscard]] KARYON_INLINE Entry floor(int j, const Entry& diagonal) const {
    return diagonal * first + diagonal * step * static_cast<Real>(j);
  }
};

}  // namespace detail

/// The triangle that holds a matrix or its factor: A = L L^H, or A = U^H U.
enum class Triangle { lower, upper };

/// A pivot fails unless it is more than this share of its own diagonal entry of A. The default is
/// what rounding can leave of a pivot that should be zero; 0 gives LAPACK's test.
class PivotTolerance {
 public:
  constexpr PivotTolerance() = default;
  KOKKOS_FUNCTION constexpr PivotTolerance(double share) : share_(share), given_(true) {}

  /// A pivot is its diagonal entry less some squares. A square has 7 roundings: 3 in its entry of
  /// L, twice over, and its own. Each subtraction adds one.
  template <class Real>
  [[nodiscard]] KOKKOS_FUNCTION constexpr detail::PivotShares<Real> shares() const {
    constexpr Real unit_roundoff = sizeof(Real) == 4 ? 0x1p-24 : 0x1p-53;
    if (given_) return {static_cast<Real>(share_), 0};
    return {7 * unit_roundoff, unit_roundoff};
  }

 private:
  double share_ = 0;
  bool given_ = false;
};

struct CholeskyOptions {
  Triangle triangle = Triangle::lower;
  /// The input is the factor of the matrix, and `info` names its first diagonal entry that is not a
  /// positive finite number.
  bool factored = false;
  PivotTolerance tolerance = {};
};

}  // namespace karyon
