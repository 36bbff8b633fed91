// The diagonal of a factor: its roots, and what they tell.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>
#include <karyon/detail/complex.hpp>
#include <karyon/detail/ieee.hpp>

namespace karyon::detail {

/// A diagonal entry of L. The host kernels specialise this for their vectors.
template <class Real>
struct Diagonal {
  using Number = Real;

  Real value;
  Real reciprocal;

  KARYON_INLINE static Diagonal root_of(Real pivot) {
    KOKKOS_IF_ON_DEVICE((return from_inverse_root(pivot);))
    KOKKOS_IF_ON_HOST((return from_root(opaque(Kokkos::sqrt(pivot)));))
  }

  /// Of a pivot that must exceed `floor`. One that does not has no usable root.
  KARYON_INLINE static Diagonal root_above(Real pivot, Real floor) {
    return root_of(opaque(pivot) > floor ? pivot : 0);
  }

  KARYON_INLINE static Diagonal from_root(Real root) { return {root, 1 / root}; }

  KARYON_INLINE static bool is_usable(Real root) { return is_positive_finite(root); }

  /// A GPU has a quick 1 / sqrt, which in float needs a Newton step. Another gives the root.
  KARYON_INLINE static Diagonal from_inverse_root(Real pivot) {
    constexpr Real half = 0.5;
    Real r = Kokkos::rsqrt(pivot);
    if constexpr (std::is_same_v<Real, float>) r += half * r * (1 - pivot * r * r);
    const Real root = pivot * r;
    return {root + half * r * Kokkos::fma(-root, root, pivot), r};
  }
};

/// Info from the diagonal d of L, as a Real so that it can be a vector. A pivot has passed exactly
/// if its root is positive and finite.
template <class Real, class Entry>
KARYON_INLINE Real first_bad_root(int n, const Entry& d) {
  using Number = typename Diagonal<Real>::Number;
  const Real zero{};
  Real first = zero;
  KARYON_UNROLL
  for (int j = n; j > 0; --j) {
    first = Diagonal<Real>::is_usable(d(j - 1)) ? first : zero + static_cast<Number>(j);
  }
  return first;
}

/// log(d_0^2 ... d_(n-1)^2). It takes a logarithm only when the product would leave the range.
template <class Real, class Entry>
KARYON_INLINE Real log_of_squared_product(int n, const Entry& d) {
  Real sum = 0;
  Real product = 1;
  KARYON_UNROLL
  for (int j = 0; j < n; ++j) {
    const Real next = opaque(product * d(j));
    const bool in_range = is_positive_normal(next);
    if (!in_range) sum += opaque(Kokkos::log(product));
    product = in_range ? next : d(j);
  }
  return 2 * (sum + Kokkos::log(product));
}

}  // namespace karyon::detail
