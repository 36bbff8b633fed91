// The filter on a GPU for small cubes, where loops would cost more than the sums. With the largest
// lag outermost, the code for the largest cube serves every smaller one by leaving early.
#include "volterra/device_stretch.hpp"
#include "volterra/fold.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// `sample(n)` is what output n sees at lag 0, and `coefficients(order)` where that cube lies.
/// The products of two samples below `PairedLags` serve every larger lag, and stay in registers.
template <class T, int Outputs, int PairedLags, class Sample>
class CubeSum {
 public:
  T y[Outputs];

  template <class Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION CubeSum(const Outline& series, const Coefficients& coefficients,
                                      const Sample& sample)
      : sample_(sample) {
    const T constant = *coefficients(0);
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n) y[n] = constant;
    add_cube<1>(series.nests[1], coefficients(1));
    add_cube<2>(series.nests[2], coefficients(2));
    add_cube<3>(series.nests[3], coefficients(3));
  }

 private:
  template <int Order>
  KOKKOS_FORCEINLINE_FUNCTION void add_cube(const Nest& nest, const T* h) {
    if (nest.blocks == 0) return;
    KARYON_UNROLL
    for (int k = 0; k < Outputs - 1; ++k) window_[k] = sample_(Outputs - 1 - k - nest.inner.begin);
    add_from<Order, 0>(reinterpret_cast<const Packet<T>*>(h), nest.inner);
  }

  /// Adds the products whose largest lag is L or more.
  template <int Order, int L>
  KOKKOS_FORCEINLINE_FUNCTION void add_from(const Packet<T>* h, Lags lags) {
    window_[Outputs - 1 + L] = sample_(-L - lags.begin);
    add_products<Order>(h, 0, L, y, false);
    if constexpr (L + 1 < max_unrolled_side<T>) {
      if (L + 1 < lags.size()) add_from<Order, L + 1>(h, lags);
    }
  }

  /// Adds the products of `Factors` samples whose largest lag is `lag`, of the cube at `place`.
  template <int Factors>
  KOKKOS_FORCEINLINE_FUNCTION void add_products(const Packet<T>* h, int place, int lag,
                                                T (&total)[Outputs], bool is_first) {
    place += ordered_lags(Factors, lag);
    T sums[Outputs];
    if constexpr (Factors == 1) {
      for (T& sum : sums) sum = coefficient(h, place);
    } else if (Factors == 2 && lag < PairedLags) {
      KARYON_UNROLL
      for (int i = 0; i <= lag; ++i) {
        const T h_i = coefficient(h, place + i);
        KARYON_UNROLL
        for (int n = 0; n < Outputs; ++n)
          add(total[n], h_i, x(n, i) * x(n, lag), is_first && i == 0);
      }
      return;
    } else {
      KARYON_UNROLL
      for (int next = 0; next <= lag; ++next)
        add_products<Factors - 1>(h, place, next, sums, next == 0);
    }
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n) add(total[n], sums[n], x(n, lag), is_first);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(T& total, T a, T b, bool is_first) {
    total = is_first ? a * b : total + a * b;
  }

  /// They are asked for in the order of their places.
  KOKKOS_FORCEINLINE_FUNCTION T coefficient(const Packet<T>* h, int place) {
    if (place % Packet<T>::count == 0) packet_ = h[place / Packet<T>::count];
    return packet_.value[place % Packet<T>::count];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T x(int n, int lag) const {
    return window_[Outputs - 1 - n + lag];
  }

  const Sample& sample_;
  Packet<T> packet_;
  T window_[Outputs - 1 + max_unrolled_side<T>];
};

template <class T>
struct FilterStretches {
  // Double spends its registers on fewer multiply-adds; float gains more from more teams.
  static constexpr bool in_double = std::is_same_v<T, double>;
  static constexpr int outputs = in_double ? 7 : 11;
  static constexpr int paired_lags = in_double ? 3 : 0;
  static constexpr int resident_teams = in_double ? 3 : 6;

  Packed<T> series;
  Sources<T> sources;  ///< where the series is not packed
  Stretches<T, outputs> stretches;

  /// Scratch holds the cubes of one channel, the results, and two windows.
  [[nodiscard]] KOKKOS_FUNCTION int cube_offset(int order) const {
    int offset = 0;
    for (int lower = 0; lower < order; ++lower)
      offset += static_cast<int>(series.nests[lower].size);
    return offset;
  }

  [[nodiscard]] int scratch_size() const {
    return cube_offset(4) + stretches.length() + 2 * stretches.samples(series.span);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_cubes(const Team& team, Index channel, T* cube) const {
    KARYON_NO_UNROLL
    for (int order = 0; order <= 3; cube += series.nests[order++].size) {
      Nest nest = series.nests[order];
      const int size = static_cast<int>(nest.size);
      if (series.coefficients != nullptr) {
        KARYON_NO_UNROLL
        for (int place = team.team_rank(); place < size; place += stretches.team_size)
          copy_to_scratch<true>(cube + place, series.coefficients_of(nest, channel) + place);
      } else if (size > 0) {
        nest.packing.kind = Packing::Kind::cube;  // so that the compiler drops the other kinds
        const Source<T> source = sources.terms[order];
        KARYON_NO_UNROLL
        for (int place = team.team_rank(); place < size; place += stretches.team_size)
          cube[place] = source.template packed<true>(nest, nest.whole(), channel, place);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Stretch stretch(team, stretches);
    T* const cubes = team_scratch<T>(team);
    T* const results = cubes + cube_offset(4);
    T* const windows = results + stretches.length();
    stretch.start_staging(windows, {0, series.span});
    stage_cubes(team, stretch.channel, cubes);
    const auto cube = [&](int order) { return cubes + cube_offset(order); };
    stretch.in_turns(windows, series.span, [&](const T* newest) {
      const auto sample = [&](int n) { return newest[team.team_rank() * outputs + n]; };
      const CubeSum<T, outputs, paired_lags, decltype(sample)> sum(series, cube, sample);
      stretch.write_consecutive(sum.y, results);
    });
  }
};

/// For channels that are interleaved or short. Neighbouring threads take neighbouring channels, and
/// read their samples where they lie.
template <class T>
struct FilterAcrossChannels {
  static constexpr int outputs = 4;

  Packed<T> series;
  Signals<T> signals;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index channel = pop_digit(thread, signals.channels());
    const Index first = thread * outputs;
    const auto cube = [&](int order) {
      return series.coefficients_of(series.nests[order], channel);
    };
    const auto sample = [&](int n) {
      return signals.sample(channel, signals.first_time + first + n);
    };
    const CubeSum<T, outputs, 0, decltype(sample)> sum(series, cube, sample);
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) {
      if (first + n < signals.length()) signals.y(channel, first + n) = sum.y[n];
    }
  }
};

}  // namespace

template <class T>
void filter_unrolled(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                     const VolterraTerms<T>* terms) {
  using Kernel = FilterStretches<T>;
  const DeviceLimits limits = device_limits(exec);
  Kernel kernel{series,
                terms ? Sources<T>(*terms, series) : Sources<T>(),
                {limits, signals, whole_sums(signals.y)}};
  kernel.stretches.take_turns(limits, Kernel::resident_teams);
  for_each_team<max_team_size, Kernel::resident_teams>(
      exec, "karyon::volterra::filter_unrolled", kernel.stretches.league(kernel.scratch_size()),
      kernel);
}

template <class T>
void filter_across_channels(Executor exec, const Packed<T>& series, const Signals<T>& signals) {
  using Kernel = FilterAcrossChannels<T>;
  for_each_device_index(exec, "karyon::volterra::filter_across_channels",
                        signals.channels() * ceil_div(signals.length(), Kernel::outputs),
                        Kernel{series, signals});
}

#define KARYON_INSTANTIATE(T)                                                  \
  template void filter_unrolled(Executor, const Packed<T>&, const Signals<T>&, \
                                const VolterraTerms<T>*);                      \
  template void filter_across_channels(Executor, const Packed<T>&, const Signals<T>&);
KARYON_INSTANTIATE(float)
KARYON_INSTANTIATE(double)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail::volterra_kernels
