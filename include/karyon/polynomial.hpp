#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/polynomial/options.hpp>

#include <cstdint>

namespace karyon {
namespace detail {

template <class T>
void negacyclic_multiply(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b,
                         Strided<T, 2> c, ProductMethod method);

template <class T>
void negacyclic_multiply(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b,
                         Strided<T, 2> c, Modulus modulus);

template <class A, class B, class C, class... Scalars>
concept ProductOf = InputOf<A, 2, Scalars...> && InputOf<B, 2, Scalars...> &&
    OutputOf<C, 2, Scalars...> && SameScalar<A, B, C>;

}  // namespace detail

/// Row by row, c = a b in Z[X] / (X^N + 1), exactly, modulo 2^32 or 2^64 by element type. The Views
/// are (batch, N), constant term first, and N is a power of two.
template <class Space, class A, class B, class C>
void negacyclic_multiply(const Space& exec, const A& a, const B& b, const C& c,
                         ProductMethod method = ProductMethod::automatic) {
  constexpr bool views_fit = detail::ProductOf<A, B, C, std::int32_t, std::uint32_t, std::uint64_t>;
  static_assert(views_fit,
                "karyon::negacyclic_multiply: a, b and a writable c must be rank-2 Views of one "
                "type: std::int32_t, std::uint32_t or std::uint64_t");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, A, B, C>()) {
      detail::negacyclic_multiply(detail::executor(exec), detail::reading(a), detail::reading(b),
                                  detail::writing(c), method);
    }
  }
}

/// The same product modulo a prime q = 1 mod 2N, in [0, q). The operands need not be reduced.
template <class Space, class A, class B, class C>
void negacyclic_multiply(const Space& exec, const A& a, const B& b, const C& c, Modulus modulus) {
  constexpr bool views_fit = detail::ProductOf<A, B, C, std::uint32_t, std::uint64_t>;
  static_assert(views_fit,
                "karyon::negacyclic_multiply: with a Modulus, a, b and a writable c must be rank-2 "
                "Views of one type: std::uint32_t or std::uint64_t");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, A, B, C>()) {
      detail::negacyclic_multiply(detail::executor(exec), detail::reading(a), detail::reading(b),
                                  detail::writing(c), modulus);
    }
  }
}

}  // namespace karyon
