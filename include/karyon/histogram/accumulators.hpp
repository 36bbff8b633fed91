// Histograms that live in an execution space's memory. Build each from an instance, one to six
// axes, and optionally HistogramOptions. A fill takes Views of one shape, of rank 1 to 4.
#pragma once

#include <karyon/histogram/detail/accumulator.hpp>

namespace karyon {

/// As the last argument of a fill, leaves out the samples at which a View of bool is false.
template <class View>
detail::Mask<View> where(const View& mask) {
  return {mask};
}

/// Counts samples over any number of fills.
template <int Rank = 1, class Space = Kokkos::DefaultExecutionSpace>
class Histogram : public detail::Accumulator<detail::HistogramType::plain, Rank, Space> {
 public:
  using detail::Accumulator<detail::HistogramType::plain, Rank, Space>::Accumulator;

  /// Takes a View of samples for each axis.
  template <class... Views>
  void fill(const Space& exec, const Views&... samples) {
    static_assert(Histogram::template fills_from<Views...>,
                  "karyon::Histogram::fill: give one View of float, double or integers for each "
                  "axis, and optionally where(mask), all of one rank from 1 to 4");
    this->fill_from(exec, samples...);
  }

  [[nodiscard]] auto counts() const { return this->plane(0).bins(); }
};

/// Sums weights and their squares, in double.
template <int Rank = 1, class Space = Kokkos::DefaultExecutionSpace>
class WeightedHistogram
    : public detail::WeightAccumulator<detail::HistogramType::weighted, Rank, Space> {
 public:
  using detail::WeightAccumulator<detail::HistogramType::weighted, Rank, Space>::WeightAccumulator;

  /// Takes a View of samples for each axis, and then the weights.
  template <class... Views>
  void fill(const Space& exec, const Views&... samples_then_weights) {
    static_assert(WeightedHistogram::template fills_from<Views...>,
                  "karyon::WeightedHistogram::fill: give one View of float, double or integers for "
                  "each axis, then the weights as float or double, and optionally where(mask), all "
                  "of one rank from 1 to 4");
    this->fill_from(exec, samples_then_weights...);
  }
};

/// The same for `weights_per_sample` weights at once. The weights, and all of the histogram's
/// Views, have that as one more extent.
template <int Rank = 1, class Space = Kokkos::DefaultExecutionSpace>
class MultiWeightHistogram
    : public detail::WeightAccumulator<detail::HistogramType::multi_weight, Rank, Space> {
 public:
  using detail::WeightAccumulator<detail::HistogramType::multi_weight, Rank,
                                  Space>::WeightAccumulator;

  template <class... Views>
  void fill(const Space& exec, const Views&... samples_then_weights) {
    static_assert(MultiWeightHistogram::template fills_from<Views...>,
                  "karyon::MultiWeightHistogram::fill: give one View of float, double or integers "
                  "for each axis, of one rank from 1 to 3, then the weights as float or double "
                  "with one more extent, and optionally where(mask)");
    this->fill_from(exec, samples_then_weights...);
  }
};

/// The count, mean and variance of the values in each bin.
template <int Rank = 1, class Space = Kokkos::DefaultExecutionSpace>
class Profile : public detail::Accumulator<detail::HistogramType::profile, Rank, Space> {
 public:
  using detail::Accumulator<detail::HistogramType::profile, Rank, Space>::Accumulator;

  /// Takes a View of samples for each axis, then the values, and optionally their weights.
  template <class... Views>
  void fill(const Space& exec, const Views&... samples_then_values) {
    static_assert(Profile::template fills_from<Views...>,
                  "karyon::Profile::fill: give one View of float, double or integers for each axis "
                  "and one for the values, and optionally weights of float or double and "
                  "where(mask), all of one rank from 1 to 4");
    this->fill_from(exec, samples_then_values...);
  }

  /// The sums of the weights, in double. A sample without a weight counts 1.
  [[nodiscard]] auto counts() const { return this->plane(0).bins(); }

  /// Overwrites two Views of the bins' shape. A variance has the divisor n - 1, and is NaN below
  /// two samples.
  template <class Means, class Variances>
  void moments(const Space& exec, const Means& means, const Variances& variances) const {
    constexpr bool results_fit =
        detail::OutputOf<Means, Rank, double> && detail::OutputOf<Variances, Rank, double>;
    static_assert(results_fit,
                  "karyon::Profile::moments: means and variances must be writable Views of double, "
                  "of the profile's rank");
    if constexpr (results_fit) {
      if constexpr (detail::check_space<Space, Means, Variances>()) {
        this->steps().moments(detail::executor(exec), detail::as_bins(means),
                              detail::as_bins(variances));
      }
    }
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template
#define KARYON_DEDUCE_RANK(Name)                                                      \
  template <class Space>                                                              \
  Name(Space, Axis, HistogramOptions = {}) -> Name<1, Space>;                         \
  template <class Space>                                                              \
  Name(Space, Axis, Axis, HistogramOptions = {}) -> Name<2, Space>;                   \
  template <class Space>                                                              \
  Name(Space, Axis, Axis, Axis, HistogramOptions = {}) -> Name<3, Space>;             \
  template <class Space>                                                              \
  Name(Space, Axis, Axis, Axis, Axis, HistogramOptions = {}) -> Name<4, Space>;       \
  template <class Space>                                                              \
  Name(Space, Axis, Axis, Axis, Axis, Axis, HistogramOptions = {}) -> Name<5, Space>; \
  template <class Space>                                                              \
  Name(Space, Axis, Axis, Axis, Axis, Axis, Axis, HistogramOptions = {}) -> Name<6, Space>;
// NOLINTEND(bugprone-macro-parentheses)

KARYON_DEDUCE_RANK(Histogram)
KARYON_DEDUCE_RANK(WeightedHistogram)
KARYON_DEDUCE_RANK(MultiWeightHistogram)
KARYON_DEDUCE_RANK(Profile)
#undef KARYON_DEDUCE_RANK

}  // namespace karyon
