// Operands for the tests of polynomials.
#pragma once

#include <karyon/polynomial.hpp>
#include <karyon/reference/polynomial.hpp>

#include <limits>

#include "support/arrays.hpp"

namespace karyon::test {

using std::int32_t;
using std::uint32_t;
using std::uint64_t;

inline constexpr uint64_t goldilocks = 0xffffffff00000001;
// The largest below 2^30 and 2^50 that are 1 modulo 2^17.
inline constexpr uint64_t prime30 = 1073479681;
inline constexpr uint64_t prime50 = 1125899903827969;
inline constexpr uint64_t prime59 = 576460752300015617;
inline constexpr uint64_t prime62 =
    4611686018425815041;  // the largest below 2^62 that is 1 mod 2^17
inline constexpr uint64_t prime64 = 18446744073707716609U;  // and below 2^64

/// Each row but the first has its own number of bits, so that neighbours need different amounts of
/// work.
template <class T, class... Extents>
auto random_rows(Random& random, int batch, Extents... extents) {
  auto rows = random_array<T>(random, std::numeric_limits<T>::min(), std::numeric_limits<T>::max(),
                              batch, extents...);
  const int size = (extents * ...);
  for (int row = 1; row < batch; ++row) {
    const int shift = pick(random, 0, 8 * sizeof(T) - 1);
    for (int k = 0; k < size; ++k) rows.data()[row * size + k] >>= shift;
  }
  return rows;
}

/// One row of `value`, with its sign flipped in every other run of `run` coefficients.
template <class T>
Array<T, 2> square_wave(T value, int n, int run) {
  return mapped<T>(counting<int>(0, 1, n), [&](int k) {
    return k / run % 2 == 0 ? value : 0 - static_cast<uint64_t>(value);
  });
}

inline double largest_wrapped_error(const std::vector<int32_t>& found,
                                    const std::vector<int32_t>& exact) {
  double largest = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double error = static_cast<int32_t>(static_cast<uint32_t>(found.at(i)) - exact[i]);
    largest = std::max(largest, std::abs(error));
  }
  return largest;
}

}  // namespace karyon::test
