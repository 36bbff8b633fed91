// What Histogram and WeightedHistogram share.
#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/histogram/detail/views.hpp>
#include <karyon/histogram/filler.hpp>

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace karyon::detail {

template <class Kind, int Rank, class Space>
class Accumulator {
  static_assert(Rank >= 1 && Rank <= Grid::max_rank, "karyon: a histogram has 1, 2 or 3 axes");
  static_assert(ExecutionSpace<Space>, "karyon: a histogram is typed on an execution space");

  using Steps = HistogramSteps<Kind>;
  using Total = TotalOf<Kind>;

  template <class Data>
  using Array = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space>;
  template <class T>
  using BinsOf = Array<std::conditional_t<Rank == 1, T*, std::conditional_t<Rank == 2, T**, T***>>>;

 public:
  /// Contiguous Views of the histogram's own memory, which they keep alive.
  using Bins = BinsOf<const Total>;
  using PerAxis = Array<const Total*>;
  using Filler = HistogramFiller<Kind, Rank, Space>;

  Accumulator(const Space& exec, const Axis& x,
              const HistogramOptions& options = {}) requires(Rank == 1)
      : Accumulator(std::vector{x}, exec, options) {}
  Accumulator(const Space& exec, const Axis& x, const Axis& y,
              const HistogramOptions& options = {}) requires(Rank == 2)
      : Accumulator(std::vector{x, y}, exec, options) {}
  Accumulator(const Space& exec, const Axis& x, const Axis& y, const Axis& z,
              const HistogramOptions& options = {}) requires(Rank == 3)
      : Accumulator(std::vector{x, y, z}, exec, options) {}

  Accumulator(Accumulator&&) noexcept = default;
  Accumulator& operator=(Accumulator&&) noexcept = default;

  [[nodiscard]] const Axis& axis(int d = 0) const { return Steps::axis(plan(), d); }

  /// The memory that it holds, without that of its fillers.
  [[nodiscard]] std::size_t bytes() const {
    if (storage_.bytes() == 0) return 0;
    return storage_.bytes() + Kind::planes * (bins_[0].size() + flow_[0].size()) * sizeof(Total);
  }

  /// What lay below, lay above, or was NaN, under the first axis that did not hold it.
  [[nodiscard]] PerAxis underflow() const { return flow(0, Grid::underflow); }
  [[nodiscard]] PerAxis overflow() const { return flow(0, Grid::overflow); }
  [[nodiscard]] PerAxis nan() const { return flow(0, Grid::nan); }

  /// Adds another histogram, which has the same axes.
  void merge(const Space& exec, const Accumulator& other) {
    Steps::merge(executor(exec), plan(), other.plan());
  }

  /// Sets everything to zero, and what the fillers hold too.
  void reset(const Space& exec) {
    Steps::reset(executor(exec), plan(), fillers_.size(), [this](std::size_t k) {
      return std::span(fillers_[k].data(), is_in_use(fillers_[k]) ? fillers_[k].size() : 0);
    });
  }

  /// Overwrites `result` with each bin's share of all bins, divided by its volume.
  template <class Result>
  void density(const Space& exec, const Result& result) const {
    constexpr bool result_fits = OutputOf<Result, Rank, double>;
    static_assert(result_fits,
                  "karyon::Histogram::density: result must be a writable View of double, of the "
                  "histogram's rank");
    if constexpr (result_fits) {
      if constexpr (check_space<Space, Result>())
        Steps::density(executor(exec), plan(), as_bins(result));
    }
  }

  /// Allocates a handle for use in the caller's own kernels.
  [[nodiscard]] Filler filler(const Space& exec) const {
    std::erase_if(fillers_, [](const Copies& copies) { return !is_in_use(copies); });
    Filler filler(exec, Steps::grid(plan()), storage_.memory());
    fillers_.push_back(filler.copies_);
    return filler;
  }

  /// Moves what one of this histogram's fillers holds into the histogram.
  void collect(const Space& exec, const Filler& filler) {
    Steps::collect(executor(exec), plan(), filler.tables_.data() == storage_.memory().data(),
                   {filler.copies_.data(), filler.copies_.size()});
  }

 protected:
  ~Accumulator() = default;

  template <class... Views>
  void fill_from(const Space& exec, const Views&... views) {
    if constexpr (check_space<Space, Views...>()) {
      Steps::fill(executor(exec), plan(), std::array{Column(reading(views))...});
    }
  }

  [[nodiscard]] Bins bins(int plane) const { return bins_[plane]; }

  [[nodiscard]] PerAxis flow(int plane, Grid::Flow kind) const {
    return Kokkos::subview(flow_[plane], std::pair(kind * Rank, (kind + 1) * Rank));
  }

 private:
  using Copies = typename Filler::Copies;

  static bool is_in_use(const Copies& copies) { return copies.use_count() > 1; }

  Accumulator(std::vector<Axis> axes, const Space& exec, const HistogramOptions& options)
      : storage_(exec, "karyon::histogram::workspace",
                 Steps::set_up(executor(exec), std::move(axes), options)) {
    const auto named = [&](const std::string& label) {
      return Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label);
    };
    Kokkos::LayoutRight extents;
    for (int d = 0; d < Rank; ++d) extents.dimension[d] = axis(d).bins();
    for (int plane = 0; plane < Kind::planes; ++plane) {
      bins_[plane] = BinsOf<Total>(named("karyon::histogram::bins"), extents);
      flow_[plane] = Array<Total*>(named("karyon::histogram::flow"), Grid::flow_kinds * Rank);
    }
    Steps::initialise(executor(exec), plan());
  }

  [[nodiscard]] typename Steps::Plan plan() const {
    typename Steps::Plan state{storage_.state(), {}, {}};
    for (int plane = 0; plane < Kind::planes; ++plane) {
      state.bins[plane] = bins_[plane].data();
      state.flow[plane] = flow_[plane].data();
    }
    return state;
  }

  PlanStorage<typename Steps::Setup, Space> storage_;
  std::array<BinsOf<Total>, Kind::planes> bins_;
  std::array<Array<Total*>, Kind::planes> flow_;
  mutable std::vector<Copies> fillers_;
};

}  // namespace karyon::detail
