// How a host thread adds weights to exact sums that are its own.
#pragma once

#include <karyon/histogram/detail/kinds.hpp>

#include "backend/vector.hpp"

namespace karyon::detail::histogram_kernels {

/// ExactSum::addend_of for some terms. Compilers find no vectors in that one before AVX-512.
struct Addends {
  static constexpr int most = 64;
  using Words = Vector<std::uint64_t>;

  alignas(64) std::uint64_t limb[most];
  alignas(64) std::uint64_t low[most];
  alignas(64) std::uint64_t high[most];

  KARYON_INLINE void set(int first, Vector<double> terms) {
    const auto where_negative = [](Words x) {
      return same_bits<Words>(same_bits<Vector<std::int64_t>>(x) < 0);
    };
    const Words magnitude = same_bits<Words>(terms) & Format<double>::magnitude;
    const Words exponent = magnitude >> Format<double>::fraction_bits;
    const Words place = exponent - 1 - where_negative(exponent - 1);
    const Words flip = where_negative(same_bits<Words>(terms));
    const Words value = ((magnitude - place * Format<double>::least_normal) ^ flip) - flip;
    const Words sign = where_negative(value);
    store(limb + first, place / 64);
    store(low + first, value << place % 64);
    store(high + first, ((value ^ sign) >> 1 >> (63 - place % 64)) ^ sign);
  }

  KARYON_INLINE ExactSum::Addend operator[](int i) const { return {limb[i], {low[i], high[i]}}; }
};

/// Adds weight i to `sum_of(i, 0)`, and its square to `sum_of(i, 1)`.
template <class SumOf>
void add_exactly(const double* weights, int count, const SumOf sum_of) {
  for (int first = 0; first < count; first += Addends::most) {
    const int size = smaller(count - first, Addends::most);
    Addends terms[2];
    Vector<double> past_finite{};
    for (int i = 0; i < size; i += lanes<double>) {
      const Vector<double> weight = load_first(weights + first + i, size - i);
      const Vector<double> square = weight * weight;
      past_finite += square * 0;
      terms[0].set(i, weight);
      terms[1].set(i, square);
    }
    if (any(past_finite != 0)) [[unlikely]] {
      for (int i = first; i < first + size; ++i)
        ExactWeighing::add_weight<false>(sum_of(i, 0), sum_of(i, 1), weights[i]);
      continue;
    }
    for (int i = 0; i < size; ++i) {
      const ExactSum sums[] = {sum_of(first + i, 0), sum_of(first + i, 1)};
      KARYON_UNROLL
      for (int plane = 0; plane < 2; ++plane) sums[plane].template add<false>(terms[plane][i]);
    }
  }
}

}  // namespace karyon::detail::histogram_kernels
