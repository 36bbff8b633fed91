#pragma once

#include <karyon/polynomial/options.hpp>

#include <cstddef>
#include <cstdint>

namespace karyon::reference {
namespace detail {

__extension__ using Wide = unsigned __int128;

template <class A, class B, class C>
void schoolbook(const A& a, const B& b, const C& c, Wide modulus) {
  const std::size_t n = a.extent(1);
  for (std::size_t row = 0; row < a.extent(0); ++row) {
    for (std::size_t k = 0; k < n; ++k) {
      Wide sum = 0;
      for (std::size_t i = 0; i < n; ++i) {
        const Wide term = Wide{static_cast<std::uint64_t>(a(row, i))} *
                          static_cast<std::uint64_t>(b(row, (k + n - i) % n)) % modulus;
        sum += i <= k ? term : modulus - term;  // X^N = -1
      }
      c(row, k) = static_cast<typename C::value_type>(sum % modulus);
    }
  }
}

}  // namespace detail

/// The loops that define karyon::negacyclic_multiply, in 128 bits, on host Views. They check
/// nothing.
template <class A, class B, class C>
void negacyclic_multiply(const A& a, const B& b, const C& c) {
  detail::schoolbook(a, b, c, detail::Wide{1} << 64);
}

template <class A, class B, class C>
void negacyclic_multiply(const A& a, const B& b, const C& c, Modulus modulus) {
  detail::schoolbook(a, b, c, modulus.value);
}

}  // namespace karyon::reference
