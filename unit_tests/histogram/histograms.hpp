// Axes and samples for the histogram tests.
#pragma once

#include <karyon/histogram.hpp>
#include <karyon/reference/histogram.hpp>

#include <cmath>
#include <limits>

#include "support/arrays.hpp"

namespace karyon::test {

using Counts = std::vector<std::uint64_t>;
using Sums = std::vector<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline constexpr std::array all_methods{HistogramMethod::automatic, HistogramMethod::scratch,
                                        HistogramMethod::scatter, HistogramMethod::two_level};

/// An axis of any kind, with edges anywhere.
inline Axis any_axis(Random& random, int bins) {
  const double lo = std::ldexp(pick(random, -999, 999) / 7.0, pick(random, -10, 10));
  const double width =
      std::max(std::abs(lo), 1e-3) * std::ldexp(pick(random, 1, 99) / 3.0, pick(random, -8, 8));
  const int kind = pick(random, 0, 4);
  if (kind == 0) return UniformAxis(bins, lo, lo + width);
  if (kind == 1) return LogAxis(bins, width / pick(random, 2, 1 << 30), width);
  if (kind == 2) return IntegerAxis(std::llround(lo), std::llround(lo) + bins);
  // Gaps that span six decades crowd many edges into one entry of the guide.
  std::vector<double> edges{lo};
  while (std::ssize(edges) <= bins)
    edges.push_back(edges.back() + std::ldexp(width, -pick(random, 0, 20)));
  if (kind == 4) {
    edges.front() = -infinity;
    edges.back() = infinity;
  }
  return VariableAxis(edges);
}

/// Edges, their neighbours on both sides, what lies between and outside, and what is not finite.
template <class T>
Array<T, 1> samples_around_edges(Random& random, const Axis& axis, int size) {
  using Limits = std::numeric_limits<T>;
  auto samples = zeros<T>(size);
  for (int i = 0; i < size; ++i) {
    const int bins = axis.bins();
    const int k = pick(random, 0, 9) == 0 ? bins * pick(random, 0, 1) : pick(random, 0, bins);
    const double between = axis.edge(k) / 3 + axis.edge(std::min(k + 1, bins)) / 1.5;
    const auto in_type = [](double x) {
      const long double wide = std::isnan(x) ? 0 : x;
      return static_cast<T>(std::clamp<long double>(wide, Limits::lowest(), Limits::max()));
    };
    const T edge = in_type(axis.edge(k));
    std::array<T, 8> choices{edge, in_type(between), edge,          edge,
                             edge, Limits::lowest(), Limits::max(), 0};
    if constexpr (std::is_floating_point_v<T>) {
      choices = {edge,
                 choices[1],
                 std::nextafter(edge, Limits::infinity()),
                 std::nextafter(edge, -Limits::infinity()),
                 edge,
                 Limits::infinity(),
                 -Limits::infinity(),
                 Limits::quiet_NaN()};
    } else {
      if (edge < Limits::max()) ++choices[2];
      if (edge > Limits::lowest()) --choices[3];
    }
    samples(i) = choices[pick(random, 0, i % 16 == 0 ? 7 : 4)];
  }
  return samples;
}

template <class Samples>
Counts reference_counts(const Samples& samples, const Axis& axis) {
  const auto counts = zeros<std::uint64_t>(axis.bins());
  reference::histogram(samples, axis, counts);
  return values(counts);
}

/// The values of a contiguous View in any memory.
template <class View>
auto fetched(const View& view) {
  return values(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view));
}

}  // namespace karyon::test
