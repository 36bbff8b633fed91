// From the totals of one cell to what a user is told.
#pragma once

#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// The nearest double, with a tie going to the even one.
KOKKOS_INLINE_FUNCTION double rounded(const ExactSum& sum) {
  using Double = Format<double>;
  const auto with_sign = [](bool negative, std::uint64_t bits) {
    return same_bits<double>(negative ? bits | ~Double::magnitude : bits);
  };
  if (const std::uint64_t flags = sum.word(ExactSum::limbs); flags != 0) {
    if (flags != sum.saw_plus_infinity && flags != sum.saw_minus_infinity)
      return quiet_nan<double>();
    return with_sign(flags == sum.saw_minus_infinity, Double::infinity);
  }
  int top = ExactSum::limbs - 1;
  while (top >= 0 && sum.word(top) == 0) --top;
  if (top < 0) return 0;

  // The magnitude in unsigned digits, of which the highest two count, and whether any others are
  // set.
  const bool negative = sum.word(top) >> 63 != 0;
  std::uint64_t borrow = 0;
  std::uint64_t previous = 0;
  std::uint64_t others = 0;
  std::uint64_t high = 0;
  std::uint64_t low = 0;
  bool sticky = false;
  int place = 0;
  for (int k = 0; k <= top; ++k) {
    const std::uint64_t word = sum.word(k);
    const std::uint64_t digit = (negative ? 0 - word : word) - borrow;
    if (word != 0) borrow = (word >> 63 != 0) != negative ? 1 : 0;
    if (digit != 0) {
      high = digit;
      low = previous;
      sticky = others != 0;
      place = 64 * k;
    }
    others |= previous;
    previous = digit;
  }

  const int zeros = Kokkos::Experimental::countl_zero_builtin(high);
  const int exponent = place + 63 - zeros - Double::fraction_bits;
  if (exponent <= 0) return with_sign(negative, high);
  if (exponent > 2045) return with_sign(negative, Double::infinity);
  const std::uint64_t leading = high << zeros | low >> 1 >> (63 - zeros);
  const bool breaks_tie = sticky || low << zeros != 0 || (leading >> 11) % 2 != 0;
  const std::uint64_t up = leading % 2048 + (breaks_tie ? 1 : 0) > 1024 ? 1 : 0;
  return with_sign(negative, exponent * Double::least_normal + (leading >> 11) + up);
}

/// A copy of one cell's totals. A profile's are about their mean, unless their weights cancel.
template <class Kind>
KOKKOS_INLINE_FUNCTION typename Kind::Tally tally_at(const Totals& totals, Cell cell) {
  if constexpr (std::is_same_v<Kind, Weighing>) {
    return {totals.shown(0, cell), totals.shown(1, cell)};
  } else if constexpr (is_exact<Kind>) {
    typename Kind::Tally tally;
    for (int k = 0; k < Kind::hidden_planes; ++k)
      tally.words[k] = Kind::plane(totals, k % 2, cell).word(k / 2);
    return tally;
  } else {
    if (*totals.hidden_word(Kind::centre, cell) == 0) return {};
    const auto hidden = [&](Averaging::Plane plane) { return Kind::hidden(totals, plane, cell); };
    Deviations<DoubleDouble> sums{{totals.shown(0, cell), hidden(Kind::weights_low)},
                                  {hidden(Kind::first_high), hidden(Kind::first_low)},
                                  {hidden(Kind::second_high), hidden(Kind::second_low)}};
    const double weights = sums.weights.rounded();
    const double squares = totals.shown(1, cell);
    double centre = hidden(Kind::centre);
    for (int step = 0; step < 2 && 2 * std::fabs(weights) > std::sqrt(squares); ++step) {
      const double mean = centre + sums.first.rounded() / weights;
      sums = sums.shifted(DoubleDouble::sum(centre, -mean));
      centre = mean;
    }
    return {centre, {weights, sums.first.rounded(), sums.second.rounded()}, squares, 1};
  }
}

struct MeanAndVariance {
  double mean;
  double variance;
};

/// The divisor W - W2 / W, from the sums of the weights and of their squares, is n - 1 for equal
/// weights.
KOKKOS_INLINE_FUNCTION MeanAndVariance moments_of(const Averaging::Tally& tally) {
  const auto [weights, first, second] = tally.sums;
  const auto none = quiet_nan<double>();
  if (weights == 0) return {none, none};
  const double offset = first / weights;
  const double pairs = rounded_product(weights, weights) - tally.squares;
  return {tally.centre + offset, pairs > 0 ? (second - first * offset) / (pairs / weights) : none};
}

}  // namespace karyon::detail::histogram_kernels
