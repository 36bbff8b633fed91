// What all accumulating histograms share.
#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/histogram/detail/fill_arguments.hpp>
#include <karyon/histogram/detail/loops.hpp>
#include <karyon/histogram/detail/shown_plane.hpp>
#include <karyon/histogram/filler.hpp>
#include <karyon/histogram/snapshot.hpp>

#include <array>
#include <utility>
#include <vector>

namespace karyon::detail {

template <HistogramType Type, int Rank, class Space>
class Accumulator {
  static_assert(Rank >= 1 && Rank <= Grid::max_rank, "karyon: a histogram has 1 to 6 axes");
  static_assert(ExecutionSpace<Space>, "karyon: a histogram is typed on an execution space");

  static constexpr bool counts_only = Type == HistogramType::plain;
  static constexpr bool many_weights = Type == HistogramType::multi_weight;
  static constexpr bool has_filler = counts_only || Type == HistogramType::weighted;
  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

  using Plane =
      ShownPlane<std::conditional_t<counts_only, std::uint64_t, double>, Rank, many_weights, Space>;

 public:
  /// Contiguous Views of the histogram's own memory, which they keep alive.
  using Bins = typename Plane::Bins;
  using PerAxis = typename Plane::PerAxis;
  using Filler = HistogramFiller<Type, Rank, Space>;
  using Adder = std::conditional_t<on_host, HostAdder<Type, Rank>, DeviceAdder<Type, Rank>>;

  Accumulator(const Space& exec, const Axis& a,
              const HistogramOptions& options = {}) requires(Rank == 1)
      : Accumulator(std::vector{a}, exec, options) {}
  Accumulator(const Space& exec, const Axis& a, const Axis& b,
              const HistogramOptions& options = {}) requires(Rank == 2)
      : Accumulator(std::vector{a, b}, exec, options) {}
  Accumulator(const Space& exec, const Axis& a, const Axis& b, const Axis& c,
              const HistogramOptions& options = {}) requires(Rank == 3)
      : Accumulator(std::vector{a, b, c}, exec, options) {}
  Accumulator(const Space& exec, const Axis& a, const Axis& b, const Axis& c, const Axis& d,
              const HistogramOptions& options = {}) requires(Rank == 4)
      : Accumulator(std::vector{a, b, c, d}, exec, options) {}
  Accumulator(const Space& exec, const Axis& a, const Axis& b, const Axis& c, const Axis& d,
              const Axis& e, const HistogramOptions& options = {}) requires(Rank == 5)
      : Accumulator(std::vector{a, b, c, d, e}, exec, options) {}
  Accumulator(const Space& exec, const Axis& a, const Axis& b, const Axis& c, const Axis& d,
              const Axis& e, const Axis& f,
              const HistogramOptions& options = {}) requires(Rank == 6)
      : Accumulator(std::vector{a, b, c, d, e, f}, exec, options) {}

  Accumulator(Accumulator&&) noexcept = default;
  Accumulator& operator=(Accumulator&&) noexcept = default;

  [[nodiscard]] const Axis& axis(int d = 0) const { return steps().axis(d); }

  /// The memory that it holds, without that of its fillers.
  [[nodiscard]] std::size_t bytes() const {
    if (storage_.bytes() == 0) return 0;
    return storage_.bytes() + planes_.size() * planes_[0].bytes();
  }

  /// The bins, between an underflow and an overflow cell on every axis.
  [[nodiscard]] Bins cells() const { return planes_[0].cells(); }

  /// What lay below, lay above, or was NaN, under the first axis that did not hold it.
  [[nodiscard]] PerAxis underflow() const { return planes_[0].missed(Grid::below); }
  [[nodiscard]] PerAxis overflow() const { return planes_[0].missed(Grid::above); }
  [[nodiscard]] PerAxis nan() const { return planes_[0].missed(Grid::nan); }

  /// Calls `function(i, add)` for each i in [0, count), in parallel. `add` is a const Adder&, and
  /// takes the numbers of one sample in the order of fill().
  template <class Function>
  void fill_with(const Space& exec, std::int64_t count, const Function& function,
                 LoopOptions options = {}) requires(!many_weights) {
    steps().check_loop(count, options);
    if constexpr (on_host) {
      loop_on_host<Type, Rank>(executor(exec), steps(), count, function);
    } else {
      loop_on_device<Type, Rank>(exec, steps(), count, options, function);
    }
    steps().publish(executor(exec));
  }

  /// Adds another histogram, which has the same axes.
  void merge(const Space& exec, const Accumulator& other) {
    steps().merge(executor(exec), other.steps().plan);
  }

  /// Sets everything to zero, and what the fillers hold too.
  void reset(const Space& exec) { steps().reset(executor(exec), fillers_.size(), filler_memory()); }

  /// A copy on the host. Waits for `exec`.
  [[nodiscard]] HistogramSnapshot snapshot(const Space& exec) const {
    return steps().snapshot(executor(exec));
  }

  /// As reset(), but to a snapshot on the same axes. Waits for `exec`.
  void restore(const Space& exec, const HistogramSnapshot& state) {
    steps().restore(executor(exec), state, fillers_.size(), filler_memory());
  }

  /// Overwrites `result` with each bin's share of all bins, divided by its volume.
  template <class Result>
  void density(const Space& exec, const Result& result) const requires has_filler {
    constexpr bool result_fits = OutputOf<Result, Rank, double>;
    static_assert(result_fits,
                  "karyon::Histogram::density: result must be a writable View of double, of the "
                  "histogram's rank");
    if constexpr (result_fits) {
      if constexpr (check_space<Space, Result>()) steps().density(executor(exec), as_bins(result));
    }
  }

  /// Allocates a handle for use in the caller's own kernels.
  [[nodiscard]] Filler filler(const Space& exec) const requires has_filler {
    std::erase_if(fillers_, [](const Copies& copies) { return !is_in_use(copies); });
    const Grid grid = steps().grid("filler");
    Filler filler(exec, grid, steps().is_exact(), storage_.memory());
    fillers_.push_back(filler.filling_.memory);
    return filler;
  }

  /// Moves what one of this histogram's fillers holds into the histogram.
  void collect(const Space& exec, const Filler& filler) requires has_filler {
    steps().collect(executor(exec), filler.tables_.data() == storage_.memory().data(),
                    filler.filling_.copies);
  }

  friend HistogramSteps steps_of(const Accumulator& histogram) { return histogram.steps(); }

 protected:
  ~Accumulator() = default;

  template <class... Arguments>
  static constexpr bool fills_from = FillArguments<Type, Rank, Arguments...>::fit();

  template <class... Arguments>
  void fill_from(const Space& exec, const Arguments&... arguments) {
    if constexpr (fills_from<Arguments...>) {
      if constexpr (check_space<Space, Arguments...>())
        steps().fill(executor(exec),
                     FillArguments<Type, Rank, Arguments...>::operands(arguments...));
    }
  }

  [[nodiscard]] const Plane& plane(int k) const { return planes_[k]; }

  [[nodiscard]] HistogramSteps steps() const {
    HistogramSteps::Plan plan{storage_.state(), {}, {}, {}};
    for (std::size_t k = 0; k < planes_.size(); ++k)
      planes_[k].tell_addresses(plan.cells[k], plan.rest[k], plan.bins[k]);
    return {Type, plan};
  }

 private:
  using Copies = typename Filler::Filling::Memory;

  static bool is_in_use(const Copies& copies) { return copies.use_count() > 1; }

  static std::span<std::uint64_t> words_of(const Copies& copies) {
    return {reinterpret_cast<std::uint64_t*>(copies.data()), copies.size()};
  }

  [[nodiscard]] HistogramSteps::FillerMemory filler_memory() const {
    return [this](std::size_t k) {
      return is_in_use(fillers_[k]) ? words_of(fillers_[k]) : std::span<std::uint64_t>();
    };
  }

  Accumulator(std::vector<Axis> axes, const Space& exec, const HistogramOptions& options)
      : storage_(exec, "karyon::histogram::workspace",
                 HistogramSteps::set_up(executor(exec), Type, std::move(axes), options)) {
    for (Plane& each : planes_)
      each = Plane(exec, steps().grid(nullptr), options.weights_per_sample);
    steps().initialise(executor(exec));
  }

  PlanStorage<HistogramSteps::Setup, Space> storage_;
  std::array<Plane, counts_only ? 1 : 2> planes_;
  mutable std::vector<Copies> fillers_;
};

/// The Views of a histogram that sums weights and their squares.
template <HistogramType Type, int Rank, class Space>
class WeightAccumulator : public Accumulator<Type, Rank, Space> {
 public:
  using Accumulator<Type, Rank, Space>::Accumulator;

  [[nodiscard]] auto sums() const { return this->plane(0).bins(); }
  [[nodiscard]] auto squares() const { return this->plane(1).bins(); }
  [[nodiscard]] auto cell_squares() const { return this->plane(1).cells(); }
  [[nodiscard]] auto underflow_squares() const { return this->plane(1).missed(Grid::below); }
  [[nodiscard]] auto overflow_squares() const { return this->plane(1).missed(Grid::above); }
  [[nodiscard]] auto nan_squares() const { return this->plane(1).missed(Grid::nan); }
};

}  // namespace karyon::detail
