#pragma once

#include <karyon/histogram.hpp>

#include "backend/spaces.hpp"
#include "histogram/inputs.hpp"

namespace karyon::check {

void clear_nans(const Array<double>& array);

/// The error is in counts, or relative to the largest sum.
template <class T>
class HistogramWorkload : public Workload, public HistogramInputs<T> {
 public:
  using Shape = HistogramShape;

  explicit HistogramWorkload(const Shape& shape)
      : HistogramInputs<T>(shape),
        counts({std::max<Index>(shape.rows, 1), shape.cells()},
               shape.rows > 0 ? shape.layout : Layout::right),
        sums({2, this->sums_expected.values.empty() ? 0 : shape.cells()}) {
    if (shape.axes == 1) prepare(std::make_index_sequence<1>());
    if (shape.axes == 2) prepare(std::make_index_sequence<2>());
    if (shape.axes == 3) prepare(std::make_index_sequence<3>());
    if (shape.axes == 6) prepare_counts(std::make_index_sequence<6>());
    items = static_cast<double>(shape.size);
    item_name = "samples";
    // The reference itself adds in 64 bits, a million terms at most.
    tolerance = shape.keeps == Keeps::counts       ? 0
                : shape.keeps == Keeps::exact_sums ? 0x1p-44
                                                   : items * 0x1p-53;
    const int reads = shape.edges == Edges::fitted ? 2 : shape.axes;
    cost.bytes = reads * this->samples[0].bytes() + this->mask.bytes() +
                 this->narrow_weights.bytes() + this->wide_weights.bytes() +
                 std::max(counts.bytes(), sums.bytes());
  }

  void reset() override {
    counts.spoil();
    reset_();
  }
  void run() override { run_(); }

  [[nodiscard]] double error() const override {
    read_();
    return sums.span() > 0 ? sums.error(this->sums_expected) : counts.error(this->counts_expected);
  }

  /// For a peer that rounds: a few samples may land beside their bin, or all that share an edge.
  [[nodiscard]] double inexact_tolerance() const {
    return items * (this->distribution == Distribution::tenths ? 0.05 : 1e-4);
  }

  Array<std::uint64_t> counts;  ///< (rows, cells)

  Array<double> sums;  ///< (2, cells)

  /// A user's kernel, for a filler or for fill_with.
  template <bool Weighted>
  struct AddSample {
    const float* x;
    const float* weights;
    Index stride;

    template <class Add>
    KOKKOS_FUNCTION void operator()(Index i, const Add& add) const {
      if constexpr (Weighted) {
        add(x[i * stride], weights[i * stride]);
      } else {
        add(x[i * stride]);
      }
    }
  };

  template <class Function, class Filler>
  struct UseFiller {
    Function function;
    Filler filler;

    KOKKOS_FUNCTION void operator()(Index i) const { function(i, filler); }
  };

 private:
  using Space = Kokkos::DefaultExecutionSpace;

  [[nodiscard]] auto column(int d) const { return this->samples[d].template view<T*>(1); }
  [[nodiscard]] auto field(int d) const { return this->samples[d].template view<T**>(); }

  template <std::size_t... D>
  void prepare(std::index_sequence<D...> each) {
    constexpr int rank = sizeof...(D);
    if (this->feed == Feed::one_shot) {
      run_ = [this] { count_once<rank>(); };
    } else if (this->keeps == Keeps::counts) {
      prepare_counts(each);
    } else if (this->keeps == Keeps::many_weights) {
      prepare_sums<MultiWeightHistogram<rank>, 3>(each);
    } else if (this->keeps == Keeps::profile) {
      prepare_profile(each);
    } else {
      prepare_sums<WeightedHistogram<rank>, 2>(each);
    }
  }

  template <std::size_t... D>
  void prepare_counts(std::index_sequence<D...> each) {
    const auto kept = accumulate<Histogram<sizeof...(D)>>(each);
    run_ = [=, this] { fill(*kept, field(D)...); };
    read_ = [=, this] { copy_cells(kept->counts().data(), counts.data()); };
    if constexpr (sizeof...(D) == 1) feed_from_kernel<false>(kept);
  }

  template <class Accumulating, int WeightRank, std::size_t... D>
  void prepare_sums(std::index_sequence<D...> each) {
    const auto kept = accumulate<Accumulating>(each);
    run_ = [=, this] {
      fill_weighted<WeightRank>(*kept, field(D)...);
      if (this->restarts) kept->restore(exec_, kept->snapshot(exec_));
    };
    read_ = [=, this] {
      copy_cells(kept->sums().data(), sums.data());
      copy_cells(kept->squares().data(), sums.data() + this->cells());
    };
    if constexpr (sizeof...(D) == 1 && WeightRank == 2) feed_from_kernel<true>(kept);
  }

  template <std::size_t... D>
  void prepare_profile(std::index_sequence<D...> each) {
    const auto kept = accumulate<Profile<sizeof...(D)>>(each);
    run_ = [=, this] { fill_weighted<2>(*kept, field(D)...); };
    read_ = [=, this] {
      using Bins =
          Kokkos::View<typename detail::WithRank<double, sizeof...(D)>::type, Kokkos::LayoutRight>;
      kept->moments(exec_, Bins(sums.data(), (void(D), this->bins)...),
                    Bins(sums.data() + this->cells(), (void(D), this->bins)...));
      clear_nans(sums);
    };
  }

  template <class Accumulating, std::size_t... D>
  auto accumulate(std::index_sequence<D...> /*each*/) {
    const HistogramOptions options{
        .method = this->method,
        .summation = this->keeps == Keeps::exact_sums ? Summation::exact : Summation::rounded,
        .weights_per_sample = this->keeps == Keeps::many_weights ? this->weights_per_sample : 0};
    auto kept = std::make_shared<Accumulating>(exec_, (void(D), this->axis)..., options);
    reset_ = [=, this] { kept->reset(exec_); };
    return kept;
  }

  template <class Accumulating, class... Views>
  void fill(Accumulating& kept, const Views&... views) const {
    if (!this->masked) return kept.fill(exec_, views...);
    kept.fill(exec_, views..., where(this->mask.template view<bool**>()));
  }

  template <int WeightRank, class Accumulating, class... Views>
  void fill_weighted(Accumulating& kept, const Views&... views) const {
    using detail::WithRank;
    if (this->double_weights)
      return fill(kept, views...,
                  this->wide_weights.template view<typename WithRank<double, WeightRank>::type>());
    fill(kept, views...,
         this->narrow_weights.template view<typename WithRank<float, WeightRank>::type>());
  }

  template <bool Weighted, class Accumulating>
  void feed_from_kernel(const std::shared_ptr<Accumulating>& kept) {
    if constexpr (std::is_same_v<T, float>) {
      const AddSample<Weighted> function{column(0).data(), this->narrow_weights.data(),
                                         static_cast<Index>(column(0).stride(0))};
      if (this->feed == Feed::loop)
        run_ = [=, this] { kept->fill_with(exec_, this->size, function); };
      if (this->feed != Feed::filler) return;
      const UseFiller<AddSample<Weighted>, typename Accumulating::Filler> kernel{
          function, kept->filler(exec_)};
      run_ = [=, this] {
        Kokkos::parallel_for("karyon::check::fill_from_kernel",
                             detail::range_policy(exec_, this->size), kernel);
        kept->collect(exec_, kernel.filler);
      };
    }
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

  std::function<void()> run_;
  std::function<void()> reset_ = [] {};
  std::function<void()> read_ = [] {};  ///< copies the totals of an accumulating histogram
};

}  // namespace karyon::check
