// Histograms that live in an execution space's memory. Once built, they neither allocate nor wait.
#pragma once

#include <karyon/histogram/detail/accumulator.hpp>

#include <cstdint>
#include <tuple>

namespace karyon {

/// Counts samples over any number of fills. Build it from an instance, one to three axes, and
/// optionally HistogramOptions.
template <int Rank = 1, class Space = Kokkos::DefaultExecutionSpace>
class Histogram : public detail::Accumulator<detail::Counting, Rank, Space> {
 public:
  using detail::Accumulator<detail::Counting, Rank, Space>::Accumulator;

  /// Takes a View of samples for each axis.
  template <class... Samples>
  void fill(const Space& exec, const Samples&... samples) {
    constexpr bool samples_fit = sizeof...(Samples) == Rank && (detail::SamplesOf<Samples> && ...);
    static_assert(samples_fit,
                  "karyon::Histogram::fill: give one rank-1 View of float, double or integers for "
                  "each axis");
    if constexpr (samples_fit) this->fill_from(exec, samples...);
  }

  [[nodiscard]] auto counts() const { return this->bins(0); }
};

/// Sums weights and their squares, in double. The order of addition may differ from run to run.
template <int Rank = 1, class Space = Kokkos::DefaultExecutionSpace>
class WeightedHistogram : public detail::Accumulator<detail::Weighing, Rank, Space> {
 public:
  using detail::Accumulator<detail::Weighing, Rank, Space>::Accumulator;

  /// Takes a View of samples for each axis, and then the weights.
  template <class... Views>
  void fill(const Space& exec, const Views&... samples_then_weights) {
    using Last = std::tuple_element_t<sizeof...(Views), std::tuple<void, Views...>>;
    constexpr bool views_fit = sizeof...(Views) == Rank + 1 && (detail::SamplesOf<Views> && ...) &&
                               detail::InputOf<Last, 1, float, double>;
    static_assert(views_fit,
                  "karyon::WeightedHistogram::fill: give one rank-1 View of float, double or "
                  "integers for each axis, and then the weights as float or double");
    if constexpr (views_fit) this->fill_from(exec, samples_then_weights...);
  }

  [[nodiscard]] auto sums() const { return this->bins(0); }
  [[nodiscard]] auto squares() const { return this->bins(1); }
  [[nodiscard]] auto underflow_squares() const { return this->flow(1, detail::Grid::underflow); }
  [[nodiscard]] auto overflow_squares() const { return this->flow(1, detail::Grid::overflow); }
  [[nodiscard]] auto nan_squares() const { return this->flow(1, detail::Grid::nan); }
};

template <class Space>
Histogram(Space, Axis, HistogramOptions = {}) -> Histogram<1, Space>;
template <class Space>
Histogram(Space, Axis, Axis, HistogramOptions = {}) -> Histogram<2, Space>;
template <class Space>
Histogram(Space, Axis, Axis, Axis, HistogramOptions = {}) -> Histogram<3, Space>;

template <class Space>
WeightedHistogram(Space, Axis, HistogramOptions = {}) -> WeightedHistogram<1, Space>;
template <class Space>
WeightedHistogram(Space, Axis, Axis, HistogramOptions = {}) -> WeightedHistogram<2, Space>;
template <class Space>
WeightedHistogram(Space, Axis, Axis, Axis, HistogramOptions = {}) -> WeightedHistogram<3, Space>;

}  // namespace karyon
