// How the calls on one matrix reach the elements of a user's matrices and vectors.
#pragma once

#include <karyon/detail/complex.hpp>
#include <karyon/detail/ieee.hpp>

#include <utility>

namespace karyon::detail {

/// Whether `Array` takes `Rank` indices, as a(i, j) or as a[i][j].
template <class Array, int Rank>
concept Indexable = (Rank == 1 &&
                     (
                         requires(Array & a) { a(0); } || requires(Array & a) { a[0]; })) ||
                    (Rank == 2 &&
                     (
                         requires(Array & a) { a(0, 0); } || requires(Array & a) { a[0][0]; }));

/// Element (i, j); a vector is a matrix of one column.
template <int Rank, class Array>
KARYON_INLINE decltype(auto) element(Array& array, int i, [[maybe_unused]] int j) {
  if constexpr (Rank == 1 && requires { array(i); }) {
    return array(i);
  } else if constexpr (Rank == 1) {
    return array[i];
  } else if constexpr (requires { array(i, j); }) {
    return array(i, j);
  } else {
    return array[i][j];
  }
}

template <class Array, int Rank>
using ElementOf = decltype(element<Rank>(std::declval<Array&>(), 0, 0));

template <class Array, int Rank, class Scalar>
concept ArrayOf =
    Indexable<Array, Rank> && std::is_same_v<ScalarOf<ElementOf<Array, Rank>>, Scalar>;

template <class Array, int Rank, class Scalar>
concept WritableArrayOf =
    ArrayOf<Array, Rank, Scalar> && std::is_lvalue_reference_v<ElementOf<Array, Rank>> &&
    !std::is_const_v<std::remove_reference_t<ElementOf<Array, Rank>>>;

template <int Rank, class Array>
KARYON_INLINE auto get_element(const Array& array, int i, int j) {
  const auto value = element<Rank>(array, i, j);
  if constexpr (ComplexElement<decltype(value)>) {
    return ScalarOf<decltype(value)>{opaque(value.real()), opaque(value.imag())};
  } else {
    return opaque(value);
  }
}

template <int Rank, class Array, class Scalar>
KARYON_INLINE void set_element(Array& array, int i, int j, const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    element<Rank>(array, i, j) = std::remove_cvref_t<ElementOf<Array, Rank>>(value.re, value.im);
  } else {
    element<Rank>(array, i, j) = value;
  }
}

}  // namespace karyon::detail
