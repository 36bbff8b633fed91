// From a sample to its bin, exactly as the axis' edges say. Karyon's kernels and users' share it,
// so each step whose rounding matters is opaque.
#pragma once

#include <karyon/detail/ieee.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace karyon::detail {

/// As unflushed(), in one instruction where a GPU has one that ignores the compiler's flags.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto widened_on_device(T number) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    double wide = 0;
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(number));
    return wide;
  } else {
    return number;
  }
#else
  return unflushed(number);
#endif
}

/// One axis, in the form that kernels take.
struct Binning {
  enum class Rule { nearest_edge, bisection, guided };

  /// A guide entry is the first bin that its samples can have, above the depth of their search.
  static constexpr int depth_bits = 5;

  Rule rule = Rule::nearest_edge;
  int bins = 0;
  double origin = 0;  ///< moves an integer axis from where doubles are sparse to near zero
  double lo = 0;      ///< the axis holds the positions in [lo, hi]
  double hi = 0;
  double step = 0;     ///< from edge to edge; on a logarithmic axis, in powers of two
  double scale = 0;    ///< bins, or guide entries, for each unit
  bool closed = true;  ///< or else hi is the last double below the last edge

  /// Where a guess cannot be trusted, 0.
  double guess_scale = 0;
  double guess_shift = 0;

  double period = 0;  ///< 0 unless the axis is periodic
  double phase = 0;   ///< the remainder of lo, divided by the period

  const double* edges = nullptr;
  const std::uint32_t* guide = nullptr;
  double guide_start = 0;
  int guide_size = 0;
  bool guide_by_exponent = false;

  /// A double that compares with every edge as the sample itself does.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double position(T sample) const {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      const auto low = static_cast<double>(static_cast<int>(sample & 0x7ff));
      const auto high = static_cast<double>(sample & ~T{0x7ff});  // both are exact
      if (origin != 0) return opaque(opaque(high - origin) + low);
      const double nearest = opaque(high + low);
      const double excess = opaque(opaque(nearest - high) - low);
      // Rounding down keeps the order against every edge but the last, which is closed.
      const double spacing = opaque(std::fabs(nearest) * 0x1.2p-53);
      const double below = opaque(excess > 0 ? nearest - spacing : nearest);
      constexpr double past_all_integers = 0x1p65;
      return excess != 0 && below == hi ? past_all_integers : below;
    } else {
      return opaque(static_cast<double>(sample) - origin);
    }
  }

  /// A bin by one multiply-add. It is right if it is below `bins`, and the fraction is not so small
  /// that the position may lie on the other side of an edge.
  struct Guess {
    static constexpr double to_fixed_point = 0x1.8p20;  ///< leaves a fraction in the low word
    static constexpr std::uint32_t least_fraction = 128;

    std::uint32_t bin;
    std::uint32_t fraction;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Guess guess(double x) const {
    constexpr std::uint32_t high_word_of_0 = 0x41380000;
    const std::uint64_t bits = bits_of(x * guess_scale + guess_shift);
    return {static_cast<std::uint32_t>(bits >> 32) - high_word_of_0,
            static_cast<std::uint32_t>(bits)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool trusts(Guess found) const {
    return (found.bin < static_cast<std::uint32_t>(bins)) &
           (found.fraction >= Guess::least_fraction);
  }

  /// A position on a periodic axis, moved into [lo, hi) by whole periods. Rounding down keeps its
  /// order against the edges. What is not finite becomes NaN.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double wrapped(double x) const {
    if (!is_finite(x)) return quiet_nan<double>();
    if (x >= lo && x <= hi) return x < hi ? x : lo;
    double rest = std::fabs(x) < period ? x : std::fmod(x, period);
    if (rest >= opaque(phase + period)) rest = sum_rounded_down(rest, -period);
    if (rest < phase) rest = sum_rounded_down(rest, period);
    if (rest < phase) rest = sum_rounded_down(rest, period);
    rest = sum_rounded_down(rest, opaque(lo - phase));
    return rest < lo ? lo : rest < hi ? rest : double_below(hi);
  }

  /// Edge k < bins of a uniform axis.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double uniform_edge(double k) const {
    return opaque(rounded_product(k, step) + lo);
  }

  /// The bin of a position that the axis holds; for any other, a number without meaning.
  template <Rule Using>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin(double x) const {
    if constexpr (Using == Rule::nearest_edge) return bin_by_nearest_edge(x);
    if constexpr (Using == Rule::bisection) return bin_by_bisection(x);
    if constexpr (Using == Rule::guided) return bin_by_guide(x);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin(double x) const {
    if (rule == Rule::nearest_edge) return bin_by_nearest_edge(x);
    return rule == Rule::guided ? bin_by_guide(x) : bin_by_bisection(x);
  }

  /// What the guide is evenly spaced in. The top bits of a double are nearly its logarithm.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double guide_coordinate(double x) const {
    return guide_by_exponent ? static_cast<std::int32_t>(bits_of(x) >> 32) : x;
  }

  /// Never decreases as x grows, which is all that exactness needs of it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int guide_index(double x) const {
    const double place = opaque(guide_coordinate(x) - guide_start) * scale;
    const double last = guide_size - 1;
    return static_cast<int>(place > 0 ? (place < last ? place : last) : 0);
  }

  /// One step of a search: the bin so much further, if the position reaches that.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int advanced(int bin, int distance, double x) const {
    const int probe = bin + distance < bins - 1 ? bin + distance : bins - 1;
    return x >= edges[probe] ? probe : bin;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static double double_below(double x) {
    constexpr std::uint64_t least_negative = ~Format<double>::magnitude + 1;
    const std::uint64_t bits = bits_of(x);
    return Kokkos::bit_cast<double>(bits == 0         ? least_negative
                                    : bits >> 63 != 0 ? bits + 1
                                                      : bits - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION static double sum_rounded_down(double a, double b) {
    const SplitSum sum = split_sum(a, b);
    return sum.lost < 0 ? double_below(sum.rounded) : sum.rounded;
  }

  /// No table and no branch: round to the nearest edge, form that edge as the axis does, and let
  /// one exact comparison say on which side of it the sample lies.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_by_nearest_edge(double x) const {
    constexpr double to_integer = 0x1.8p52;  // leaves the nearest integer in the sum's low bits
    const double rounded = opaque(opaque(x - lo) * scale + to_integer);
    const auto nearest = static_cast<std::uint32_t>(bits_of(rounded));
    const auto found =
        static_cast<int>(nearest - (x < uniform_edge(opaque(rounded - to_integer)) ? 1 : 0));
    return found < bins - 1 ? found : bins - 1;
  }

  /// For uniform edges so crowded that rounding moves them by much of a bin.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_by_bisection(double x) const {
    int below = 0;
    for (int above = bins; above - below > 1;) {
      const int middle = below + (above - below) / 2;
      (x < uniform_edge(middle) ? above : below) = middle;
    }
    return below;
  }

  /// A binary search that the guide cuts short, for most axes to its last comparison.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_by_guide(double x) const {
    const std::uint32_t entry = guide[guide_index(x)];
    auto found = static_cast<int>(entry >> depth_bits);
    for (auto depth = entry % (1 << depth_bits); depth > 0; --depth)
      found = advanced(found, 1 << depth, x);
    return advanced(found, 1, x);
  }
};

}  // namespace karyon::detail
