// From the Views of a call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/histogram/detail/calls.hpp>

namespace karyon::detail {

template <class View, int Rank = 1>
concept SamplesOf = Kokkos::is_view<View>::value &&(static_cast<int>(View::rank) == Rank) &&
                    Sample<typename View::non_const_value_type>;

// These say whether the types fit; where they do not, compilation stops with the reason.

template <class Space, class Samples>
constexpr bool check_fit_axis() {
  static_assert(SamplesOf<Samples>,
                "karyon::fit_axis: samples must be a rank-1 View of float, double or integers");
  if constexpr (SamplesOf<Samples>) return check_space<Space, Samples>();
  return false;
}

template <class Space, class Counts, class... Samples>
constexpr bool check_histogram() {
  constexpr bool samples_fit = (SamplesOf<Samples> && ...);
  constexpr bool counts_fit = OutputOf<Counts, sizeof...(Samples), std::uint64_t>;
  static_assert(samples_fit,
                "karyon::histogram: samples must be a rank-1 View of float, double or integers");
  static_assert(counts_fit,
                "karyon::histogram: counts must be a writable View of std::uint64_t, with one "
                "extent for each axis");
  if constexpr (samples_fit && counts_fit) return check_space<Space, Counts, Samples...>();
  return false;
}

template <class View>
auto as_bins(const View& view) {
  return embedded<typename View::value_type, Grid::max_rank>(
      view, Grid::max_rank - static_cast<int>(View::rank));
}

template <class Counts, class... Samples>
HistogramCall histogram_call(const std::array<const Axis*, Grid::max_rank>& axes,
                             const Counts& counts, HistogramMethod method,
                             const Samples&... samples) {
  return {sizeof...(Samples), {Column(reading(samples))...}, axes, as_bins(counts), method};
}

}  // namespace karyon::detail
