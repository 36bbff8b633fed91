// The filter on the host. Each vector lane takes a segment of its own, so every load is aligned.
#include <algorithm>

#include "volterra/kernels.hpp"
#include "volterra/passes.hpp"
#include "volterra/rows.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
struct VectorThread {
  using Number = T;
  using Value = Lanes<T>;
  /// With 32 registers, the window, the rows' sums and their total just fit.
  static constexpr int outputs = is_complex<T> ? 3 : 6;
  static constexpr int width = host_row_width<T>;

  struct Coefficients {
    const T* value;
  };

  KARYON_INLINE static Value load(const Value* sample) { return *sample; }

  KARYON_INLINE static Coefficients packet(const T* h) { return {h}; }

  KARYON_INLINE static Value spread(T number) { return detail::spread(number); }
};

// GCC cannot see that a row reads only the part of the window that its block has loaded.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/// Kept out of line, so that its loops have every register to themselves.
template <class T>
[[gnu::noinline]] void add_pass(const Packed<T>& series, const Pass& pass, Index channel,
                                const Lanes<T>* newest, const Lanes<T>* ones, Lanes<T>* y) {
  RowSum<VectorThread<T>> sum;
  for (int n = 0; n < sum.outputs; ++n) sum.y[n] = y[n];
  const TermLayout& term = series.terms[pass.order];
  const T* const h = series.coefficients_of(term, channel);
  for (int b = pass.first_block; b < pass.end_block; ++b) {
    const Block block = series.table[term.first_block + b];
    sum.add(term, block, h + block.offset, newest, ones);
  }
  for (int n = 0; n < sum.outputs; ++n) y[n] = sum.y[n];
}
#pragma GCC diagnostic pop

/// Cuts each channel into segments of equal length, and numbers them all.
template <class T>
class Segments {
 public:
  using Thread = VectorThread<T>;
  static constexpr int width = lanes<RealOf<T>>;
  static constexpr int max_length = 16 * Thread::outputs;

  Segments(const Packed<T>& series, const Signals<T>& signals, int threads)
      : series_(series), signals_(signals) {
    // The lanes of a vector share their coefficients, so only channels that do too may share one.
    const bool shared = std::all_of(series.terms, series.terms + 4, [](const TermLayout& term) {
      return term.channel_stride == 0;
    });
    across_channels_ = shared && signals.interleaved();
    const Index spread = std::max<Index>(threads * width / signals.channels(), 1);
    const Index least = shared ? spread : round_up(spread, width);
    per_channel_ = round_up(ceil_div(signals.length(), max_length), least);
    length_ = static_cast<int>(ceil_div(signals.length(), per_channel_ * Thread::outputs)) *
              Thread::outputs;
  }

  [[nodiscard]] Index groups() const { return ceil_div(signals_.channels() * per_channel_, width); }

  void filter(Index group, Lanes<T>* window) const {
    Lanes<T> y[max_length];
    Lanes<T> ones[Thread::outputs];
    std::fill_n(ones, Thread::outputs, Thread::spread(from_real<T>(1)));

    Place places[width];
    for (int lane = 0; lane < width; ++lane) places[lane] = place_of(group * width + lane);
    const Index channel = places[0].channel;
    std::fill_n(y, length_, Thread::spread(series_.constant(channel)));

    const Passes<T, Thread::width> passes(series_);
    Lags staged{0, 0};
    for (int number = 0; number < passes.count(); ++number) {
      const Pass pass = passes[number];
      if (pass.end_block == 0) continue;
      if (pass.lags != staged) read(places, staged = pass.lags, window);
      for (int n = 0; n < length_; n += Thread::outputs)
        add_pass(series_, pass, channel, window + staged.end - 1 + n, ones, y + n);
    }
    write(places, y);
  }

 private:
  struct Place {
    Index channel;
    Index first;
  };

  /// A segment past the last starts past the last output.
  [[nodiscard]] Place place_of(Index segment) const {
    if (across_channels_)
      return {segment % signals_.channels(), segment / signals_.channels() * length_};
    const Index channel = std::min(segment / per_channel_, signals_.channels() - 1);
    return {channel, (segment - channel * per_channel_) * length_};
  }

  void read(const Place* places, Lags lags, Lanes<T>* window) const {
    const int count = length_ + lags.size() - 1;
    const Index oldest = signals_.first_time - (lags.end - 1);
    const auto inside = [&](Place place) { return signals_.holds(oldest + place.first, count); };
    if (std::all_of(places, places + width, inside)) {
      const T* x[width];
      for (int lane = 0; lane < width; ++lane)
        x[lane] = &signals_.x(places[lane].channel, oldest + places[lane].first);
      return read_inside(x, signals_.x.stride[1], count, window);
    }
    for (int lane = 0; lane < width; ++lane) {
      const auto [channel, first] = places[lane];
      for (int k = 0; k < count; ++k)
        set_lane(window[k], lane, signals_.sample(channel, oldest + first + k));
    }
  }

  static void read_inside(const T* const* x, Index stride, int count, Lanes<T>* window) {
    if constexpr (!is_complex<T>) {
      for (int k = 0; stride == 1 && k < count; k += width) {
        Vector<T> square[width];
        for (int lane = 0; lane < width; ++lane) square[lane] = load_first(x[lane] + k, count - k);
        transpose<T>(square);
        std::copy_n(square, width, window + k);
      }
      if (stride == 1) return;
    }
    for (int k = 0; k < count; ++k) {
      for (int lane = 0; lane < width; ++lane) set_lane(window[k], lane, x[lane][k * stride]);
    }
  }

  void write(const Place* places, const Lanes<T>* y) const {
    T* to[width];
    int counts[width];
    for (int lane = 0; lane < width; ++lane) {
      const auto [channel, first] = places[lane];
      counts[lane] = static_cast<int>(std::clamp<Index>(signals_.length() - first, 0, length_));
      to[lane] = &signals_.y(channel, counts[lane] > 0 ? first : 0);
    }
    const Index stride = signals_.y.stride[1];
    if constexpr (!is_complex<T>) {
      for (int n = 0; stride == 1 && n < length_; n += width) {
        Vector<T> square[width];
        std::copy_n(y + n, width, square);
        transpose<T>(square);
        for (int lane = 0; lane < width; ++lane) {
          if (n < counts[lane]) store_first(to[lane] + n, counts[lane] - n, square[lane]);
        }
      }
      if (stride == 1) return;
    }
    for (int n = 0; n < length_; ++n) {
      for (int lane = 0; lane < width; ++lane) {
        if (n < counts[lane]) to[lane][n * stride] = lane_of<T>(y[n], lane);
      }
    }
  }

  const Packed<T>& series_;
  const Signals<T>& signals_;
  bool across_channels_;
  Index per_channel_;
  int length_;
};

}  // namespace

template <class T>
Index host_window_size(const SeriesLayout& layout) {
  constexpr int width = Segments<T>::width;
  return (Segments<T>::max_length + std::min(layout.span, max_staged_span<T>) + width) * width;
}

template <class T>
void filter_rows_on_host(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                         std::span<T> windows) {
  constexpr int min_blocks_per_worker = 1 << 12;  // summed over its outputs
  const Index window_size = host_window_size<T>(series);
  const int workers =
      std::min(worker_count(exec, signals.y.size(), min_blocks_per_worker / series.blocks),
               static_cast<int>(std::ssize(windows) / window_size));
  const Segments<T> segments(series, signals, workers);
  for_each_worker(
      exec, "karyon::volterra::filter_rows", segments.groups(), workers, [&](WorkerRange own) {
        auto* const window = reinterpret_cast<Lanes<T>*>(&windows[own.worker * window_size]);
        for (Index group = own.begin; group < own.end; ++group) segments.filter(group, window);
      });
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, host_window_size)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, filter_rows_on_host)

}  // namespace karyon::detail::volterra_kernels
