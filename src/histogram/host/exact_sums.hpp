// How a host thread adds weights to exact sums that are its own.
#pragma once

#include <karyon/histogram/detail/kinds.hpp>

#include "backend/scalar.hpp"

namespace karyon::detail::histogram_kernels {

/// Adds weight i to `sum_of(i, 0)`, and its square to `sum_of(i, 1)`. Most of the work is to take
/// the terms apart, which a loop of its own does in vectors.
template <class SumOf>
void add_exactly(const double* weights, int count, const SumOf sum_of) {
  constexpr int most = 64;
  for (int first = 0; first < count; first += most) {
    const int size = smaller(count - first, most);
    alignas(64) std::uint64_t limb[2][most];
    alignas(64) std::uint64_t low[2][most];
    alignas(64) std::uint64_t high[2][most];
    std::uint64_t past_finite = 0;
    for (int i = 0; i < size; ++i) {
      const double weight = weights[first + i];
      const double square = weight * weight;
      past_finite |= (bits_of(square) & Format<double>::magnitude) + Format<double>::least_normal;
      KARYON_UNROLL
      for (int plane = 0; plane < 2; ++plane) {
        const ExactSum::Addend term = ExactSum::addend_of(plane == 0 ? weight : square);
        limb[plane][i] = term.limb;
        low[plane][i] = term.low;
        high[plane][i] = term.high;
      }
    }
    if (past_finite >> 63 != 0) [[unlikely]] {
      for (int i = first; i < first + size; ++i)
        ExactWeighing::add_weight<false>(sum_of(i, 0), sum_of(i, 1), weights[i]);
      continue;
    }
    for (int i = 0; i < size; ++i) {
      const ExactSum sums[] = {sum_of(first + i, 0), sum_of(first + i, 1)};
      KARYON_UNROLL
      for (int plane = 0; plane < 2; ++plane)
        sums[plane].template add<false>(
            ExactSum::Addend{limb[plane][i], low[plane][i], high[plane][i]});
    }
  }
}

}  // namespace karyon::detail::histogram_kernels
