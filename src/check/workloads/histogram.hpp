#pragma once

#include <karyon/histogram.hpp>
#include <karyon/reference/histogram.hpp>

#include <algorithm>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

/// Normal floats, on [-6, 6] or on the range that a reduction finds. The error is in counts.
class HistogramWorkload : public Workload {
 public:
  HistogramWorkload(Index size, int bins, bool fit_range)
      : samples(make_buffer<float>(size)),
        counts(make_buffer<std::uint64_t>(bins)),
        axis(bins, -6, 6),
        fits_range(fit_range) {
    std::vector<float> pattern(std::min<Index>(size, 1000003));
    Random random(1);
    std::normal_distribution<float> draw;
    for (float& sample : pattern) sample = draw(random);
    repeat(pattern, samples);
    if (fit_range) {
      const auto [least, greatest] = std::minmax_element(pattern.begin(), pattern.end());
      axis = UniformAxis(bins, *least, *greatest);
    }

    const auto counts_of_first = [&](Index length) {
      std::vector<double> found(bins);
      reference::histogram(host_array<float*>(pattern, length), axis,
                           host_array<double*>(found, bins));
      return found;
    };
    const Index repeats = size / std::ssize(pattern);
    const std::vector<double> once = counts_of_first(std::ssize(pattern));
    std::vector<double> total = counts_of_first(size % std::ssize(pattern));
    for (int bin = 0; bin < bins; ++bin) total[bin] += static_cast<double>(repeats) * once[bin];
    answers = Answers::exact(total);

    items = static_cast<double>(size);
    item_name = "samples";
    cost.bytes = items * sizeof(float) * (fit_range ? 2 : 1) + bins * 8.0;
  }

  void reset() override { repeat({~std::uint64_t{0}}, counts); }

  void run() override {
    const Kokkos::DefaultExecutionSpace exec;
    histogram(exec, samples, fits_range ? fit_axis(exec, samples, axis.bins()) : axis, counts);
  }

  [[nodiscard]] double error() const override { return largest_error(counts, answers); }

  Buffer<float> samples;
  Buffer<std::uint64_t> counts;
  UniformAxis axis;
  bool fits_range;
  Answers answers;
};

}  // namespace karyon::check
