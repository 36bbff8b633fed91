// From the Views of a call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/histogram/detail/calls.hpp>

namespace karyon::detail {

template <class View, int Rank>
concept SamplesOf = Kokkos::is_view<View>::value &&(static_cast<int>(View::rank) == Rank) &&
                    Sample<typename View::non_const_value_type>;

/// The rank of a View that may hold samples, or else 1.
template <class View>
inline constexpr int sample_rank = 1;
template <class View>
requires(Kokkos::is_view<View>::value&& static_cast<int>(View::rank) >= 1 &&
         static_cast<int>(View::rank) <= Column::max_rank) inline constexpr int sample_rank<View> =
    static_cast<int>(View::rank);

template <class First, class... Others>
inline constexpr bool samples_alike = SamplesOf<First, sample_rank<First>> &&
                                      (SamplesOf<Others, sample_rank<First>> && ...);

// These say whether the types fit; where they do not, compilation stops with the reason.

template <class Space, class Samples>
constexpr bool check_fit_axis() {
  static_assert(
      samples_alike<Samples>,
      "karyon::fit_axis: samples must be a View of rank 1 to 4, of float, double or integers");
  if constexpr (samples_alike<Samples>) return check_space<Space, Samples>();
  return false;
}

template <class Space, class Counts, class... Samples>
constexpr bool check_histogram() {
  constexpr bool samples_fit = samples_alike<Samples...>;
  constexpr bool counts_fit = OutputOf<Counts, sizeof...(Samples), std::uint64_t>;
  static_assert(samples_fit,
                "karyon::histogram: samples must be Views of one rank from 1 to 4, of float, "
                "double or integers");
  static_assert(counts_fit,
                "karyon::histogram: counts must be a writable View of std::uint64_t, with one "
                "extent for each axis");
  if constexpr (samples_fit && counts_fit) return check_space<Space, Counts, Samples...>();
  return false;
}

template <int Rank = Grid::max_rank, class View>
auto as_bins(const View& view) {
  return embedded<typename View::value_type, Rank>(view, Rank - static_cast<int>(View::rank));
}

template <class Counts, class... Samples>
HistogramCall histogram_call(const std::array<const Axis*, HistogramCall::max_rank>& axes,
                             const Counts& counts, HistogramMethod method,
                             const Samples&... samples) {
  return {sizeof...(Samples),
          {{Column(reading(samples))...}},
          axes,
          as_bins<HistogramCall::max_rank>(counts),
          method};
}

}  // namespace karyon::detail
