// From the Views of a call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/polynomial/detail/calls.hpp>

#include <utility>

namespace karyon::detail {

template <class A, class B, class C, class... Scalars>
concept ProductOf = InputOf<A, 2, Scalars...> && InputOf<B, 2, Scalars...> &&
    OutputOf<C, 2, Scalars...> && SameScalar<A, B, C>;

/// A batch of polynomials as vectors of one, or one polynomial as a 1 x 1 matrix.
template <class T, class View>
Strided<T, 3> as_vectors(const View& view) {
  Strided<T, 3> vectors = embedded<T, 3>(view, 3 - static_cast<int>(View::rank));
  if constexpr (View::rank == 2) {
    std::swap(vectors.extent[0], vectors.extent[1]);
    std::swap(vectors.stride[0], vectors.stride[1]);
  }
  return vectors;
}

template <class Number, class View>
Rows<Number> rows_of(const View& view) {
  if constexpr (InputOf<View, 2, std::int32_t>) {
    return {{}, strided<typename Rows<Number>::Integer>(view), true};
  } else {
    return {strided<Number>(view), {}, false};
  }
}

}  // namespace karyon::detail
