// One column of a rank-one update or downdate.
#pragma once

#include <karyon/cholesky/detail/diagonal.hpp>
#include <karyon/cholesky/options.hpp>

namespace karyon::detail {

/// Turns column j of L and the vector v so that v_j becomes 0. A downdate's rotation is hyperbolic,
/// and is stable only if it forms the new v from the new L.
template <class Scalar>
struct Rotation {
  using Real = RealOf<Scalar>;
  using Number = typename Diagonal<Real>::Number;

  Real diagonal;  ///< the new L_jj, which is not usable if the pivot fails
  Real keeps_l;
  Real keeps_v;
  Scalar v_to_l;
  Scalar l_to_v;

  /// It works on scaled numbers, whose squares cannot leave the range.
  KARYON_INLINE static Rotation of(int j, Real old_diagonal, Scalar v_j, bool downdate,
                                   PivotShares<Number> least_shares) {
    const auto at_least = [](Real most, Real x) { return x > most ? x : -x > most ? -x : most; };
    Real scale = at_least(old_diagonal, real_part(v_j));
    if constexpr (is_complex<Scalar>) scale = at_least(scale, v_j.im);
    const Real l = old_diagonal / scale;
    Scalar w = from_real<Scalar>(real_part(v_j) / scale);
    if constexpr (is_complex<Scalar>) w.im = v_j.im / scale;

    const Real square = real_part(w * conjugate(w));
    const Real pivot = opaque(downdate ? l * l - square : l * l + square);
    const Real passed = pivot > least_shares.floor(j, l * l) ? pivot : Real{};
    const auto root =
        Diagonal<Real>::root_of(Diagonal<Real>::is_usable(old_diagonal) ? passed : Real{});
    const Real diagonal = opaque(root.value * scale);
    const Real cosine = l * root.reciprocal;
    const Scalar sine = w * root.reciprocal;
    // A downdate passes only if v_j is smaller than the diagonal, and then l is 1.
    if (downdate) return {diagonal, cosine, root.value, -conjugate(sine), -w};
    return {diagonal, cosine, cosine, conjugate(sine), -sine};
  }

  /// Moves v_i on, and returns the new L_ij.
  KARYON_INLINE Scalar turn(Scalar l, Scalar& v, bool downdate) const {
    const Scalar turned = add_product(l * keeps_l, v_to_l, v);
    v = add_product(v * keeps_v, l_to_v, downdate ? turned : l);
    return turned;
  }
};

}  // namespace karyon::detail
