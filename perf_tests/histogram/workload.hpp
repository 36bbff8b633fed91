#pragma once

#include <karyon/histogram.hpp>

#include "backend/spaces.hpp"
#include "histogram/inputs.hpp"

namespace karyon::check {

/// The error is in counts, or relative to the largest sum.
template <class T>
class HistogramWorkload : public Workload, public HistogramInputs<T> {
 public:
  using Shape = HistogramShape;

  explicit HistogramWorkload(const Shape& shape)
      : HistogramInputs<T>(shape),
        counts({std::max<Index>(shape.rows, 1), shape.cells()},
               shape.rows > 0 ? shape.layout : Layout::right),
        sums_({2, this->sums_expected.values.empty() ? 0 : shape.cells()}) {
    if (shape.axes == 1) prepare(std::make_index_sequence<1>());
    if (shape.axes == 2) prepare(std::make_index_sequence<2>());
    if (shape.axes == 3) prepare(std::make_index_sequence<3>());
    items = static_cast<double>(shape.size);
    item_name = "samples";
    tolerance = sums_.span() > 0 ? items * 0x1p-53 : 0;
    const int reads = shape.edges == Edges::fitted ? 2 : shape.axes;
    cost.bytes = reads * this->samples[0].bytes() + this->weights.bytes() +
                 std::max(counts.bytes(), sums_.bytes());
  }

  void reset() override {
    counts.spoil();
    reset_();
  }
  void run() override { run_(); }

  [[nodiscard]] double error() const override {
    read_();
    return sums_.span() > 0 ? sums_.error(this->sums_expected)
                            : counts.error(this->counts_expected);
  }

  /// For a peer that rounds: a few samples may land beside their bin, or all that share an edge.
  [[nodiscard]] double inexact_tolerance() const {
    return items * (this->distribution == Distribution::tenths ? 0.05 : 1e-4);
  }

  Array<std::uint64_t> counts;  ///< (rows, cells)

  struct FillFromKernel {
    const T* x;
    Index stride;
    Histogram<>::Filler filler;

    KOKKOS_FUNCTION void operator()(Index i) const { filler(x[i * stride]); }
  };

 private:
  using Space = Kokkos::DefaultExecutionSpace;

  [[nodiscard]] auto column(int d) const { return this->samples[d].template view<T*>(1); }

  template <std::size_t... D>
  void prepare(std::index_sequence<D...> each) {
    if (this->use == HistogramUse::one_shot) {
      run_ = [this] { count_once<sizeof...(D)>(); };
    } else if (this->use == HistogramUse::weighted) {
      const auto kept = accumulate<WeightedHistogram<sizeof...(D)>>(each);
      run_ = [=, this] { kept->fill(exec_, column(D)..., this->weights.template view<float*>(1)); };
      read_ = [=, this] {
        copy_cells(kept->sums().data(), sums_.data());
        copy_cells(kept->squares().data(), sums_.data() + this->cells());
      };
    } else {
      const auto kept = accumulate<Histogram<sizeof...(D)>>(each);
      run_ = [=, this] { kept->fill(exec_, column(D)...); };
      read_ = [=, this] { copy_cells(kept->counts().data(), counts.data()); };
      if constexpr (sizeof...(D) == 1) {
        if (this->use == HistogramUse::filler) fill_from_kernel(kept);
      }
    }
  }

  template <class Accumulating, std::size_t... D>
  auto accumulate(std::index_sequence<D...> /*each*/) {
    auto kept = std::make_shared<Accumulating>(exec_, (void(D), this->axis)...,
                                               HistogramOptions{.method = this->method});
    reset_ = [=, this] { kept->reset(exec_); };
    return kept;
  }

  void fill_from_kernel(const std::shared_ptr<Histogram<>>& kept) {
    const FillFromKernel kernel{column(0).data(), static_cast<Index>(column(0).stride(0)),
                                kept->filler(exec_)};
    run_ = [=, this] {
      Kokkos::parallel_for("karyon::check::fill_from_kernel",
                           detail::range_policy(exec_, this->size), kernel);
      kept->collect(exec_, kernel.filler);
    };
  }

  template <class Total>
  void copy_cells(const Total* from, Total* to) const {
    Kokkos::deep_copy(Buffer<Total>(to, this->cells()), Buffer<const Total>(from, this->cells()));
  }

  template <int Axes>
  void count_once() const {
    const Axis& each = this->axis;
    const int n = this->bins;
    const HistogramMethod how = this->method;
    if constexpr (Axes == 2) {
      histogram(exec_, column(0), each, column(1), each,
                Kokkos::View<std::uint64_t**, Kokkos::LayoutRight>(counts.data(), n, n), how);
    } else if constexpr (Axes == 3) {
      histogram(exec_, column(0), each, column(1), each, column(2), each,
                Kokkos::View<std::uint64_t***, Kokkos::LayoutRight>(counts.data(), n, n, n), how);
    } else if (this->rows > 0) {
      histogram_rows(exec_, this->samples[0].template view<T**>(), each,
                     counts.view<std::uint64_t**>(), how);
    } else {
      histogram(exec_, column(0),
                this->edges == Edges::fitted ? fit_axis(exec_, column(0), n) : each,
                counts.view<std::uint64_t*>(1), how);
    }
  }

  Space exec_;
  Array<double> sums_;
  std::function<void()> run_;
  std::function<void()> reset_ = [] {};
  std::function<void()> read_ = [] {};  ///< copies the totals of an accumulating histogram
};

}  // namespace karyon::check
