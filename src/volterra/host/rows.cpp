// The filter on the host. Each vector lane takes a segment of its own, so every load is aligned.
#include <algorithm>

#include "volterra/kernels.hpp"
#include "volterra/rows.hpp"
#include "volterra/windows.hpp"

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
[[gnu::noinline]] void add_blocks(const TermLayout& term, std::span<const Block> blocks, const T* h,
                                  const std::array<const Lanes<T>*, 3>& newest,
                                  const Lanes<T>* ones, Lanes<T>* y) {
  RowSum<VectorThread<T>> sum;
  for (int n = 0; n < sum.outputs; ++n) sum.y[n] = y[n];
  for (const Block block : blocks)
    sum.add(
        term, block, h + block.offset, [&](int level) { return newest[level]; }, ones);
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
    const bool shared = series.is_shared;
    across_channels_ = shared && signals.interleaved();
    const Index spread = std::max<Index>(threads * width / signals.channels(), 1);
    const Index least = shared ? spread : round_up(spread, width);
    per_channel_ = round_up(ceil_div(signals.length(), max_length), least);
    length_ = static_cast<int>(ceil_div(signals.length(), per_channel_ * Thread::outputs)) *
              Thread::outputs;
  }

  [[nodiscard]] Index groups() const { return ceil_div(signals_.channels() * per_channel_, width); }

  static int window_pitch(const SeriesLayout& series) {
    return max_length + series.window_lags + width;
  }

  void filter(Index group, Lanes<T>* windows) const {
    Lanes<T> y[max_length];
    Lanes<T> ones[Thread::outputs];
    std::fill_n(ones, Thread::outputs, Thread::spread(from_real<T>(1)));

    Place places[width];
    for (int lane = 0; lane < width; ++lane) places[lane] = place_of(group * width + lane);
    const Index channel = places[0].channel;
    std::fill_n(y, length_, Thread::spread(series_.constant(channel)));

    const int pitch = series_.windows > 1 ? window_pitch(series_) : 0;
    StagedLags staged;
    for (int order = 3; order > 0; --order) {
      const TermLayout& term = series_.terms[order];
      const Block* const end = series_.table + term.first_block + term.blocks;
      for (const Block* first = end - term.blocks; first < end;) {
        const auto is_served = [&](const Block& block) {
          return staged.serves(series_, term, block);
        };
        if (!is_served(*first)) {
          staged.move_to(series_, term, *first, [&](int level, Lags lags) {
            read(places, lags, windows + level * pitch);
          });
        }
        const std::span blocks(
            first, series_.has_one_staging() ? end : std::find_if_not(first, end, is_served));
        for (int n = 0; n < length_; n += Thread::outputs) {
          const auto newest = [&](int level) { return staged.newest(level, windows + n, pitch); };
          add_blocks(term, blocks, series_.coefficients_of(term, channel),
                     {newest(0), newest(1), newest(2)}, ones, y + n);
        }
        first += blocks.size();
      }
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
    std::fill_n(window, count, Lanes<T>{});
    for (int lane = 0; lane < width; ++lane) {
      const Index start = oldest + places[lane].first;
      read_lane(signals_.past, places[lane].channel, start + signals_.past.extent[1], count, lane,
                window);
      read_lane(signals_.x, places[lane].channel, start, count, lane, window);
    }
  }

  /// What an array has of the samples from `start` on.
  template <class Element>
  static void read_lane(const Strided<Element, 2>& array, Index channel, Index start, int count,
                        int lane, Lanes<T>* window) {
    const Index begin = larger<Index>(-start, 0);
    const Index end = smaller<Index>(array.extent[1] - start, count);
    if (begin >= end) return;
    const T* x = &array(channel, start + begin);
    for (Index k = begin, stride = array.stride[1]; k < end; ++k, x += stride)
      set_lane(window[k], lane, *x);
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
  return Index{layout.windows} * Segments<T>::window_pitch(layout) * Segments<T>::width;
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
