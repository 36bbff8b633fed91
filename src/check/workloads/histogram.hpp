#pragma once

#include <optional>

#include "check/workloads/histogram_inputs.hpp"

namespace karyon::check {

/// One of the one-shot calls.
template <class T>
class HistogramWorkload : public HistogramInputs<T> {
 public:
  explicit HistogramWorkload(const HistogramCase& spec)
      : HistogramInputs<T>(spec), counts(make_buffer<std::uint64_t>(this->cells())) {}

  void reset() override { repeat({~std::uint64_t{0}}, counts); }

  void run() override {
    const Kokkos::DefaultExecutionSpace exec;
    const HistogramCase& spec = this->what;
    if (spec.rows > 0) {
      spec.left ? run_rows<Kokkos::LayoutLeft>() : run_rows<Kokkos::LayoutRight>();
    } else if (spec.plane) {
      histogram(exec, this->samples, this->axis, this->others, this->axis,
                array<std::uint64_t**>(counts, spec.bins, spec.bins), spec.method);
    } else {
      histogram(exec, this->samples,
                spec.fitted ? fit_axis(exec, this->samples, spec.bins) : this->axis, counts,
                spec.method);
    }
  }

  [[nodiscard]] double error() const override {
    return largest_error(counts, this->answers, {this->what.bins, this->what.left});
  }

  Buffer<std::uint64_t> counts;

 private:
  template <class Layout>
  void run_rows() {
    const HistogramCase& spec = this->what;
    histogram_rows(Kokkos::DefaultExecutionSpace(),
                   array<T**, Layout>(this->samples, spec.rows, spec.size / spec.rows), this->axis,
                   array<std::uint64_t**, Layout>(counts, spec.rows, spec.bins), spec.method);
  }
};

/// One more fill of an accumulating histogram, with weights or from a kernel.
template <class Accumulating>
class FillWorkload : public HistogramInputs<float> {
  static constexpr bool weighted = std::is_same_v<Accumulating, WeightedHistogram<>>;

 public:
  explicit FillWorkload(const HistogramCase& spec)
      : HistogramInputs(spec), histogram_(exec_, axis, {.method = spec.method}) {
    if (spec.filler) filler_ = histogram_.filler(exec_);
  }

  void reset() override { histogram_.reset(exec_); }

  void run() override {
    if constexpr (weighted) {
      histogram_.fill(exec_, samples, others);
    } else if (filler_) {
      Kokkos::parallel_for("karyon::check::fill", each_of(samples), Fill{samples, *filler_});
      histogram_.collect(exec_, *filler_);
    } else {
      histogram_.fill(exec_, samples);
    }
  }

  [[nodiscard]] double error() const override {
    const auto found = make_buffer<double>(cells());
    const auto plane = [&](Index k) {
      return Kokkos::subview(found, std::pair(k * what.bins, (k + 1) * what.bins));
    };
    if constexpr (weighted) {
      Kokkos::deep_copy(plane(0), histogram_.sums());
      Kokkos::deep_copy(plane(1), histogram_.squares());
      return largest_error(found, answers);
    } else {
      const auto counts = make_buffer<std::uint64_t>(cells());
      Kokkos::deep_copy(counts, histogram_.counts());
      return largest_error(counts, answers);
    }
  }

  struct Fill {
    Buffer<float> x;
    Histogram<>::Filler filler;

    KOKKOS_FUNCTION void operator()(Index i) const { filler(x(i)); }
  };

 private:
  Kokkos::DefaultExecutionSpace exec_;
  Accumulating histogram_;
  std::optional<typename Accumulating::Filler> filler_;
};

}  // namespace karyon::check
