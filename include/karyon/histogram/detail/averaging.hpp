// What a profile keeps in each cell. Its sums are taken about a centre that lies among the values,
// so that they lose nothing far from zero. Unlike a running mean, they survive weights that cancel.
#pragma once

#include <karyon/histogram/detail/double_double.hpp>
#include <karyon/histogram/detail/totals.hpp>

namespace karyon::detail {

/// With d = value - centre, the sums of w, w d and w d^2.
template <class Number>
struct Deviations {
  Number weights;
  Number first;
  Number second;

  /// The same sums about a centre that lies `shift` lower.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Deviations shifted(Number shift) const {
    const Number moved = first + shift * weights;
    return {weights, moved, second + shift * (first + moved)};
  }
};

struct Averaging {
  using Total = double;
  static constexpr int shown_planes = 2;  ///< the sums of the weights, and of their squares
  static constexpr int numbers = 2;

  /// Threads cannot move a centre that they share, so the totals keep the first that comes, and
  /// their sums in two doubles each. A centre of +0 is none yet.
  enum Plane { centre, weights_low, first_high, first_low, second_high, second_low, hidden_planes };

  struct Tally {
    double centre;
    Deviations<double> sums;
    double squares;
    int heaviest;  ///< orders as the magnitude of the centre's weight; 0 while there is none

    KOKKOS_FORCEINLINE_FUNCTION void add(Entry entry) {
      const double weight = entry.weight;
      if (weight == 0) return;
      follow(entry.value, static_cast<int>(bits_of(weight) << 1 >> 53) + 1);
      const double deviation = entry.value - centre;
      add_sums({weight, weight * deviation, weight * deviation * deviation}, weight * weight);
    }

    KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Tally& other) {
      if (other.empty()) return;
      follow(other.centre, other.heaviest);
      add_sums(other.sums.shifted(other.centre - centre), other.squares);
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool empty() const { return heaviest == 0; }

    /// The value of the greatest weight cannot lie far out, as the variance measures distance.
    KOKKOS_FORCEINLINE_FUNCTION void follow(double value, int heaviness) {
      if (heaviness <= heaviest) return;
      if (!empty()) sums = sums.shifted(centre - value);
      centre = value;
      heaviest = heaviness;
    }

    KOKKOS_FORCEINLINE_FUNCTION void add_sums(Deviations<double> more, double more_squares) {
      sums = {sums.weights + more.weights, sums.first + more.first, sums.second + more.second};
      squares += more_squares;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static double& hidden(const Totals& totals, Plane plane, Cell cell) {
    return *reinterpret_cast<double*>(totals.hidden_word(plane, cell));
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t centre_bits(double value) {
    const std::uint64_t bits = bits_of(value);
    return bits != 0 ? bits : ~Format<double>::magnitude;
  }

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Totals& to, Index /*row*/, Cell cell,
                                              const Tally& tally) {
    if (tally.empty()) return;
    const double common = settle_centre<Atomic>(to.hidden_word(centre, cell), tally.centre);
    const Deviations<DoubleDouble> own{
        {tally.sums.weights}, {tally.sums.first}, {tally.sums.second}};
    const auto sums = own.shifted(DoubleDouble::sum(tally.centre, -common));
    add_long<Atomic>(to.shown(0, cell), hidden(to, weights_low, cell), sums.weights);
    add_to<Atomic>(to.shown(1, cell), tally.squares);
    add_long<Atomic>(hidden(to, first_high, cell), hidden(to, first_low, cell), sums.first);
    add_long<Atomic>(hidden(to, second_high, cell), hidden(to, second_low, cell), sums.second);
  }

 private:
  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static double settle_centre(std::uint64_t* word, double offered) {
    const std::uint64_t own = centre_bits(offered);
    std::uint64_t found = Atomic ? Kokkos::atomic_load(word) : *word;
    if (found == 0 && Atomic) found = Kokkos::atomic_compare_exchange(word, std::uint64_t{0}, own);
    if (found == 0 && !Atomic) *word = own;
    return Kokkos::bit_cast<double>(found == 0 ? own : found);
  }

  /// An atomic addition returns what it added to, from which its rounding error follows.
  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static void add_long(double& high, double& low, DoubleDouble addend) {
    const double before = Atomic ? Kokkos::atomic_fetch_add(&high, addend.high) : high;
    const SplitSum sum = split_sum(before, addend.high);
    if (!Atomic) high = sum.rounded;
    const double lost = opaque(sum.lost + addend.low);
    if (lost != 0) add_to<Atomic>(low, lost);
  }
};

}  // namespace karyon::detail
