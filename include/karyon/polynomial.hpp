#pragma once

#include <karyon/polynomial/blind_rotation.hpp>
#include <karyon/polynomial/product_plan.hpp>
#include <karyon/polynomial/transform_plans.hpp>

namespace karyon {

/// Row by row, c = a b in Z[X] / (X^N + 1), exactly, modulo 2^32 or 2^64 by element type. The Views
/// are (batch, N), constant term first, and N is a power of two.
template <class Space, class A, class B, class C>
void negacyclic_multiply(const Space& exec, const A& a, const B& b, const C& c,
                         ProductMethod method = ProductMethod::automatic) {
  constexpr bool views_fit =
      detail::ProductOf<A, B, C, 2, std::int32_t, std::uint32_t, std::uint64_t>;
  static_assert(views_fit,
                "karyon::negacyclic_multiply: a, b and a writable c must be rank-2 Views of one "
                "type: std::int32_t, std::uint32_t or std::uint64_t");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, A, B, C>()) {
      detail::multiply_views(detail::executor(exec), a, b, c, {.method = method});
    }
  }
}

/// The same product modulo any q from 2 up, in [0, q). The operands need not be reduced.
template <class Space, class A, class B, class C>
void negacyclic_multiply(const Space& exec, const A& a, const B& b, const C& c, Modulus modulus) {
  constexpr bool views_fit = detail::ProductOf<A, B, C, 2, std::uint32_t, std::uint64_t>;
  static_assert(views_fit,
                "karyon::negacyclic_multiply: with a Modulus, a, b and a writable c must be rank-2 "
                "Views of one type: std::uint32_t or std::uint64_t");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, A, B, C>()) {
      detail::multiply_views(detail::executor(exec), a, b, c, {.modulus = modulus});
    }
  }
}

/// The same modulo each prime of a basis, on Views of (batch, primes, N).
template <class Space, class A, class B, class C>
void negacyclic_multiply(const Space& exec, const A& a, const B& b, const C& c,
                         const RnsBasis& basis) {
  constexpr bool views_fit = detail::ProductOf<A, B, C, 3, std::uint32_t, std::uint64_t>;
  static_assert(
      views_fit,
      "karyon::negacyclic_multiply: with an RnsBasis, a, b and a writable c must be rank-3 "
      "Views of one type: std::uint32_t or std::uint64_t");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, A, B, C>()) {
      detail::multiply_views(detail::executor(exec), a, b, c, {.basis = basis});
    }
  }
}

}  // namespace karyon
