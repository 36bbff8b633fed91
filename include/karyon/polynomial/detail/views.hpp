// From the Views of a call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/polynomial/detail/calls.hpp>

namespace karyon::detail {

template <class A, class B, class C, int Rank, class... Scalars>
concept ProductOf = InputOf<A, Rank, Scalars...> && InputOf<B, Rank, Scalars...> &&
    OutputOf<C, Rank, Scalars...> && SameScalar<A, B, C>;

/// With or without an axis for the primes of a basis.
template <class A, class B, class C, class... Scalars>
concept AnyProductOf = ProductOf<A, B, C, 2, Scalars...> || ProductOf<A, B, C, 3, Scalars...>;

template <class T, class View>
AnyRank<T> any_rank(const View& view) {
  return {embedded<T, 4>(view, 0), static_cast<int>(View::rank)};
}

template <class A, class B, class C>
void multiply_views(Executor exec, const A& a, const B& b, const C& c,
                    const ProductOptions& options) {
  using T = typename C::value_type;
  multiply_once(exec, any_rank<const T>(a), any_rank<const T>(b), any_rank<T>(c), options);
}

template <class Byte, class View>
Rows<Byte> rows_of(const View& view) {
  using T = typename View::non_const_value_type;
  return {any_rank<Byte>(view), std::is_same_v<T, std::int32_t>    ? CellKind::integer
                                : std::is_same_v<T, std::uint32_t> ? CellKind::word
                                                                   : CellKind::number};
}

}  // namespace karyon::detail
