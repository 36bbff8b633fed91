// The filter on a GPU for small cubes, where loops would cost more than the sums. With the largest
// lag outermost, the code for the largest cube serves every smaller one by leaving early.
#include "volterra/device/segments.hpp"
#include "volterra/fold.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// `sample(n)` is what output n sees at lag 0, and `coefficients(order)` where that cube lies.
/// The products of two samples below `PairedLags` serve every larger lag, and stay in registers.
template <class T, int Outputs, int PairedLags, bool Baseband, class Sample>
class CubeSum {
 public:
  T y[Outputs];

  template <class Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION CubeSum(const SeriesLayout& series, const Coefficients& coefficients,
                                      const Sample& sample)
      : sample_(sample) {
    const T constant = *coefficients(0);
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n) y[n] = constant;
    add_cube<1>(series.terms[1], coefficients(1));
    add_cube<2>(series.terms[2], coefficients(2));
    add_cube<3>(series.terms[3], coefficients(3));
  }

 private:
  template <int Order>
  KOKKOS_FORCEINLINE_FUNCTION void add_cube(const TermLayout& term, const T* h) {
    if (term.blocks == 0) return;
    KARYON_UNROLL
    for (int k = 0; k < Outputs - 1; ++k) window_[k] = sample_(Outputs - 1 - k - term.inner.begin);
    if constexpr (Baseband && Order == 3) {
      T gains[max_unrolled_side<T>][Outputs];
      add_pairs_from<0>(reinterpret_cast<const Packet<T>*>(h), term.inner, gains);
    } else if constexpr (Baseband && Order == 2) {
      const int size = round_up(term.inner.size(), Packet<T>::count);
      KARYON_NO_UNROLL
      for (int l = term.inner.begin; l < term.inner.end; ++l, h += size) {
        T slice[Outputs];
        add_from<1, 0>(reinterpret_cast<const Packet<T>*>(h), term.inner, slice, true);
        KARYON_UNROLL
        for (int n = 0; n < Outputs; ++n)
          y[n] = add_conjugate_product(y[n], sample_(n - l), slice[n]);
      }
    } else {
      add_from<Order, 0>(reinterpret_cast<const Packet<T>*>(h), term.inner, y, false);
    }
  }

  /// Adds the products whose largest lag is L or more.
  template <int Order, int L>
  KOKKOS_FORCEINLINE_FUNCTION void add_from(const Packet<T>* h, Lags lags, T (&total)[Outputs],
                                            bool is_first) {
    window_[Outputs - 1 + L] = sample_(-L - lags.begin);
    add_products<Order>(h, 0, L, total, is_first);
    if constexpr (L + 1 < max_unrolled_side<T>) {
      if (L + 1 < lags.size()) add_from<Order, L + 1>(h, lags, total, false);
    }
  }

  /// The same for a cube that is held by pairs. gains[j] is what x_j will be multiplied by.
  template <int L>
  KOKKOS_FORCEINLINE_FUNCTION void add_pairs_from(const Packet<T>* h, Lags lags,
                                                  T (&gains)[max_unrolled_side<T>][Outputs]) {
    window_[Outputs - 1 + L] = sample_(-L - lags.begin);
    const T diagonal = coefficient(h, paired_places(L));
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n) gains[L][n] = diagonal * (x(n, L) * conjugate(x(n, L))).re;
    KARYON_UNROLL
    for (int k = 0; k < L * (L + 1); ++k) {
      const T a = coefficient(h, paired_places(L) + 2 * k + 2);
      const T b = coefficient(h, paired_places(L) + 2 * k + 3);
      KARYON_UNROLL
      for (int n = 0; n < Outputs; ++n) {
        const T q = x(n, k / (L + 1)) * conjugate(x(n, L));
        T& gain = gains[k % (L + 1)][n];
        gain = {gain.re + a.re * q.re + b.re * q.im, gain.im + a.im * q.re + b.im * q.im};
      }
    }
    if constexpr (L + 1 < max_unrolled_side<T>) {
      if (L + 1 < lags.size()) add_pairs_from<L + 1>(h, lags, gains);
    }
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n)
      y[n] = add_product(y[n], gains[L][n], sample_(n - L - lags.begin));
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
    total = is_first ? a * b : add_product(total, a, b);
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

template <class T, bool Baseband, bool Several>
struct FilterSegments {
  static constexpr int outputs = unrolled_outputs<T>(Baseband);
  static constexpr int paired_lags = std::is_same_v<T, double> ? 3 : 0;
  static constexpr int resident_teams = sizeof(RealOf<T>) == 8 ? 3
                                        : Baseband             ? 3
                                        : is_complex<T>        ? 4
                                                               : 6;

  Packed<T> series;
  Sources<T> sources;  ///< where the series is not packed
  TeamSegments<T, outputs> segments;

  [[nodiscard]] KOKKOS_FUNCTION int cubes_below(int order) const {
    return static_cast<int>(series.size_below(order));
  }

  struct Scratch {
    T* cubes;
    T* results;
    T* windows;  ///< two

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, const FilterSegments& kernel)
        : cubes(arena.take<T>(kernel.cubes_below(4) *
                              (kernel.series.is_shared ? 1 : kernel.segments.deal.channels))),
          results(arena.take<T>(kernel.segments.deal.channels > 1 ? kernel.segments.window_size()
                                                                  : kernel.segments.length())),
          windows(arena.take<T>(2 * kernel.segments.window_size())) {}
  };

  KOKKOS_FORCEINLINE_FUNCTION void fold_cubes(const TeamSegment<T, outputs, Several>& segment,
                                              T* cube) const {
    KARYON_NO_UNROLL
    for (int order = 0; order <= 3; cube += series.terms[order++].size) {
      TermLayout term = series.terms[order];
      term.packing.kind = Packing::Kind::cube;  // so that the compiler drops the other kinds
      const Source<T> source = sources.terms[order];
      segment.for_each_place(series.is_shared, static_cast<int>(term.size), [&](int place) {
        cube[place] = source.template packed<true>(term, term.whole(), segment.channel, place);
      });
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    TeamSegment<T, outputs, Several> segment(team, segments);
    const auto scratch = scratch_arrays<Scratch>(team, *this);
    segment.start_staging(scratch.windows, {0, series.span});
    T* const cubes = scratch.cubes + (series.is_shared ? 0 : segment.lane * cubes_below(4));
    if (series.coefficients == nullptr) {
      fold_cubes(segment, cubes);
    } else {
      segment.start_copying(series, cubes);
    }
    const auto cube = [&](int order) { return cubes + cubes_below(order); };
    segment.in_turns(scratch.windows, series.span, [&](const T* newest) {
      const auto sample = [&](int n) { return read_cell(newest + n); };
      const CubeSum<T, outputs, paired_lags, Baseband, decltype(sample)> sum(series, cube, sample);
      segment.write_consecutive(sum.y, scratch.results);
    });
  }
};

/// For channels that are very short, or interleaved under a long span. Neighbouring threads take
/// neighbouring channels, and read their samples where they lie.
template <class T, bool Baseband>
struct FilterAcrossChannels {
  static constexpr int outputs = sizeof(T) == 16 ? 2 : 4;

  Packed<T> series;
  Signals<T> signals;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index channel = pop_digit(thread, signals.channels());
    const Index first = thread * outputs;
    const auto cube = [&](int order) {
      return series.coefficients_of(series.terms[order], channel);
    };
    const auto sample = [&](int n) {
      return signals.sample(channel, signals.first_time + first + n);
    };
    const CubeSum<T, outputs, 0, Baseband, decltype(sample)> sum(series, cube, sample);
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) {
      if (first + n < signals.length()) signals.y(channel, first + n) = sum.y[n];
    }
  }
};

template <class T, class Launch>
void with_baseband(const SeriesLayout& series, const Launch& launch) {
  with_constant<0, is_complex<T> ? 1 : 0>(series.conjugates() ? 1 : 0, launch);
}

template <class Functor, class T>
void launch_segments(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                     const VolterraTerms<T>* terms) {
  const DeviceLimits limits = device_limits(exec);
  Functor kernel{series,
                 terms ? Sources<T>(*terms, series) : Sources<T>(),
                 {limits, signals, whole_sums(signals.y), scratch_for_cubes<T>(series)}};
  kernel.segments.take_turns(limits, Functor::resident_teams);
  for_each_team<max_team_size, Functor::resident_teams>(
      exec, "karyon::volterra::filter_unrolled",
      kernel.segments.launch_shape(scratch_bytes<typename Functor::Scratch>(kernel)), kernel);
}

}  // namespace

template <class T>
void filter_unrolled(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                     const VolterraTerms<T>* terms) {
  if constexpr (std::is_same_v<T, float>) {  // its sums are so short that the few more steps count
    if (TeamDeal(device_limits(exec), signals, scratch_for_cubes<T>(series)).channels == 1)
      return launch_segments<FilterSegments<T, false, false>>(exec, series, signals, terms);
  }
  with_baseband<T>(series, [&](auto baseband) {
    launch_segments<FilterSegments<T, baseband() == 1, true>>(exec, series, signals, terms);
  });
}

template <class T>
void filter_across_channels(Executor exec, const Packed<T>& series, const Signals<T>& signals) {
  with_baseband<T>(series, [&](auto baseband) {
    using Functor = FilterAcrossChannels<T, baseband() == 1>;
    for_each_device_index(exec, "karyon::volterra::filter_across_channels",
                          signals.channels() * ceil_div(signals.length(), Functor::outputs),
                          Functor{series, signals});
  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, filter_unrolled)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, filter_across_channels)

}  // namespace karyon::detail::volterra_kernels
