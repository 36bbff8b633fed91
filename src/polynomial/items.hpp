#pragma once

#include "backend/scalar.hpp"
#include "core/arrays.hpp"

namespace karyon::detail::polynomial_kernels {

/// Under a basis, the items of a call run through the whole batch for each prime in turn.
struct PrimeTurns {
  Divisor batch{1};
  int first = 0;  ///< the items that come before item 0
  bool several = false;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int prime_of(Index item) const {
    if (!several) return 0;
    int prime = first + static_cast<int>(item);
    batch.pop_digit(prime);
    return prime;
  }

  /// The first item from there on that has another prime, or else `count`.
  [[nodiscard]] Index end_of_turn(Index item, Index count) const {
    return several ? smaller(Index{prime_of(item) + 1} * batch.value() - first, count) : count;
  }
};

/// As (item, term, coefficient).
template <class T>
struct Polynomials : Strided<T, 3> {
  PrimeTurns turns = {};
  Index gap = 0;  ///< what each prime adds to an address, beyond the strides of its items

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index item, Index term, Index k) const {
    return (&Strided<T, 3>::operator()(item, term, k))[turns.prime_of(item) * gap];
  }

  /// The items from `first` on, and `most` of them at most.
  [[nodiscard]] Polynomials part(Index first, Index most) const {
    Polynomials some = *this;
    some.data += first * this->stride[0];
    some.extent[0] = smaller(this->extent[0] - first, most);
    if (turns.several) some.turns.first += static_cast<int>(first);
    return some;
  }

  /// For items that have one prime, or no gap.
  [[nodiscard]] Strided<T, 3> strided() const {
    Strided<T, 3> plain = *this;
    plain.data += turns.prime_of(0) * gap;
    return plain;
  }
};

using detail::read_only;

template <class T>
Polynomials<const T> read_only(const Polynomials<T>& rows) {
  return {detail::read_only<T, 3>(rows), rows.turns, rows.gap};
}

/// From (item, term, prime, coefficient).
template <class T>
Polynomials<T> in_turns(const Strided<T, 4>& view) {
  const auto [batch, terms, primes, length] = view.extent;
  const Index stride = view.stride[batch == 1 && primes > 1 ? 2 : 0];
  Polynomials<T> rows{
      {view.data, {batch * primes, terms, length}, {stride, view.stride[1], view.stride[3]}}};
  if (primes == 1 || batch == 0) return rows;
  rows.turns = {Divisor(static_cast<int>(batch)), 0, true};
  rows.gap = view.stride[2] - batch * stride;
  return rows;
}

}  // namespace karyon::detail::polynomial_kernels
