// The filter on the host. Each vector lane takes a segment of its own, so every load is aligned.
#include <algorithm>

#include "core/arrays.hpp"
#include "volterra/host/lane_copies.hpp"
#include "volterra/kernels.hpp"
#include "volterra/rows.hpp"
#include "volterra/windows.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// The lanes share each coefficient if that is a T.
template <class T, class Each = T>
struct VectorThread {
  using Number = T;
  using Coefficient = Each;
  using Value = Lanes<T>;
  /// With 32 registers, the window, the rows' sums and their total just fit.
  static constexpr int outputs = is_complex<T> ? 3 : 6;
  static constexpr int width = host_row_width<T>;

  struct Coefficients {
    const Each* value;
  };

  KARYON_INLINE static Value load(const Value* sample) { return *sample; }

  KARYON_INLINE static Coefficients packet(const Each* h) { return {h}; }

  KARYON_INLINE static Value spread(T number) { return detail::spread(number); }
  KARYON_INLINE static Value spread(const Value& own) { return own; }
};

// GCC cannot see that a row reads only the part of the window that its block has loaded.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/// Kept out of line, so that its loops have every register to themselves.
template <class T, class Coefficient>
[[gnu::noinline]] void add_blocks(const TermLayout& term, std::span<const Block> blocks,
                                  const Coefficient* h,
                                  const std::array<const Lanes<T>*, 3>& newest,
                                  const Lanes<T>* ones, Lanes<T>* y) {
  RowSum<VectorThread<T, Coefficient>> sum;
  for (int n = 0; n < sum.outputs; ++n) sum.y[n] = y[n];
  for (const Block block : blocks)
    sum.add(
        term, block, h + block.offset, [&](int level) { return newest[level]; }, ones);
  for (int n = 0; n < sum.outputs; ++n) y[n] = sum.y[n];
}
#pragma GCC diagnostic pop

/// Cuts each channel into segments of equal length. The lanes of a group have neighbouring segments
/// of one channel, or the same segment of neighbouring channels.
template <class T>
class Segments {
 public:
  using Thread = VectorThread<T>;
  static constexpr int width = lanes<RealOf<T>>;
  static constexpr int max_length = 16 * Thread::outputs;
  /// With more coefficients in a channel, the way that its samples come hardly matters.
  static constexpr int max_own_coefficients = 512;

  Segments(const Packed<T>& series, const Signals<T>& signals, int threads, bool across_channels)
      : series_(series),
        signals_(signals),
        across_channels_(across_channels),
        channel_sets_(ceil_div(signals.channels(), across_channels ? width : 1)) {
    const int side_by_side = across_channels ? 1 : width;
    const Index groups = round_up(ceil_div(signals.length(), side_by_side * max_length),
                                  larger<Index>(threads / channel_sets_, 1));
    length_ = round_up(static_cast<int>(ceil_div(signals.length(), groups * side_by_side)),
                       Thread::outputs);
    per_channel_ = ceil_div(signals.length(), length_ * side_by_side);
  }

  [[nodiscard]] Index groups() const { return channel_sets_ * per_channel_; }

  /// Roughly in multiply-adds of vectors.
  [[nodiscard]] double cost() const {
    constexpr int one_by_one = 3 * width;
    const auto products = static_cast<double>(series_.size_below(4) + 8);
    const bool has_own = across_channels_ && !series_.is_shared;
    if (has_own && series_.size_below(4) > max_own_coefficients) return HUGE_VAL;
    // Along a channel, the groups at its ends go lane by lane, as do all that are interleaved.
    const double slow = across_channels_         ? 0
                        : signals_.interleaved() ? 4
                                                 : 1 / static_cast<double>(per_channel_);
    const double group =
        length_ * (products + slow * one_by_one) + products * (has_own ? 8 : 0) + 100;
    return static_cast<double>(groups()) * group;
  }

  static int window_pitch(const SeriesLayout& series) {
    return max_length + series.window_lags + width;
  }
  static int own_size(const SeriesLayout& series) {
    const Index size = series.size_below(4);
    return series.is_shared || size > max_own_coefficients ? 0 : static_cast<int>(size) + width;
  }

  void filter(WorkerRange groups, Lanes<T>* workspace) const {
    const bool channels_first = signals_.interleaved();
    const Index inner_count = channels_first ? channel_sets_ : per_channel_;
    Index outer = groups.begin;
    Index inner = pop_digit(outer, inner_count);
    for (Index left = groups.end - groups.begin; left > 0; --left) {
      const Index set = channels_first ? inner : outer;
      const Index first = (channels_first ? outer : inner) * length_;
      filter(across_channels_ ? Corner{set * width, first} : Corner{set, first * width}, workspace);
      if (wraps(inner, inner_count)) ++outer;
    }
  }

 private:
  /// Of lane 0.
  struct Corner {
    Index channel;
    Index first;
  };

  void filter(Corner corner, Lanes<T>* workspace) const {
    Lanes<T> y[max_length + width];
    if (across_channels_ && !series_.is_shared) {
      Lanes<T>* own = workspace;
      for (const TermLayout& term : series_.terms) {
        LanePieces<const T>{series_.coefficients_of(term, corner.channel), term.channel_stride, 1,
                            channels_from(corner)}
            .read(static_cast<int>(term.size), own);
        own += term.size;
      }
      sum(
          corner, [&](int order) { return workspace + series_.size_below(order); },
          workspace + own_size(series_), y);
    } else {
      sum(
          corner,
          [&](int order) { return series_.coefficients_of(series_.terms[order], corner.channel); },
          workspace, y);
    }
    write(corner, y);
  }

  template <class CoefficientsOf>
  void sum(Corner corner, const CoefficientsOf& coefficients_of, Lanes<T>* windows,
           Lanes<T>* y) const {
    Lanes<T> ones[Thread::outputs];
    std::fill_n(ones, Thread::outputs, Thread::spread(from_real<T>(1)));
    std::fill_n(y, length_, Thread::spread(*coefficients_of(0)));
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
            read(corner, lags, windows + level * pitch);
          });
        }
        const std::span blocks(
            first, series_.has_one_staging() ? end : std::find_if_not(first, end, is_served));
        for (int n = 0; n < length_; n += Thread::outputs) {
          const auto newest = [&](int level) { return staged.newest(level, windows + n, pitch); };
          add_blocks<T>(term, blocks, coefficients_of(order), {newest(0), newest(1), newest(2)},
                        ones, y + n);
        }
        first += blocks.size();
      }
    }
  }

  [[nodiscard]] int channels_from(Corner corner) const {
    return static_cast<int>(smaller<Index>(signals_.channels() - corner.channel, width));
  }

  template <class Element>
  [[nodiscard]] LanePieces<Element> pieces_of(const Strided<Element, 2>& array,
                                              Corner corner) const {
    const Index next_channels = (across_channels_ ? width : 1) * array.stride[0];
    const Index next_times = (across_channels_ ? 1 : width) * length_ * array.stride[1];
    return {&array(corner.channel, corner.first),
            across_channels_ ? array.stride[0] : length_ * array.stride[1], array.stride[1],
            across_channels_ ? channels_from(corner) : width,
            signals_.interleaved() || per_channel_ == 1 ? next_channels : next_times};
  }

  void read(Corner corner, Lags lags, Lanes<T>* window) const {
    const int count = length_ + lags.size() - 1;
    const Index oldest = signals_.first_time + corner.first - (lags.end - 1);
    const int lane_step = across_channels_ ? 0 : length_;
    if (signals_.holds(oldest, count + (width - 1) * lane_step))
      return pieces_of(signals_.x, {corner.channel, oldest}).read(count, window);

    // Calls copy(pieces, count, cells) for what the past and x have.
    const auto in_parts = [&](Index start, const auto& copy) {
      const auto part = [&](const auto& array, Index from) {
        const Index begin = std::clamp<Index>(-from, 0, count);
        const Index end = std::clamp<Index>(array.extent[1] - from, begin, count);
        if (begin < end)
          copy(pieces_of(read_only(array), {corner.channel, from + begin}),
               static_cast<int>(end - begin), window + begin);
      };
      part(signals_.past, start + signals_.past.extent[1]);
      part(signals_.x, start);
    };
    if (across_channels_) {
      const auto cells_before = [&](Index time) {
        return std::clamp<Index>(time - oldest, 0, count);
      };
      std::fill_n(window, cells_before(-signals_.past.extent[1]), Lanes<T>{});
      in_parts(oldest, [](const auto& pieces, int some, Lanes<T>* to) { pieces.read(some, to); });
      std::fill(window + cells_before(signals_.x.extent[1]), window + count, Lanes<T>{});
      return;
    }
    std::fill_n(window, count, Lanes<T>{});
    for (int lane = 0; lane < width; ++lane)
      in_parts(oldest + lane * lane_step, [&](const auto& pieces, int some, Lanes<T>* to) {
        pieces.read_lane(0, some, lane, to);
      });
  }

  void write(Corner corner, const Lanes<T>* y) const {
    const Index left = signals_.length() - corner.first;
    LanePieces<T> pieces = pieces_of(signals_.y, corner);
    if (across_channels_) return pieces.write(static_cast<int>(smaller<Index>(left, length_)), y);
    if (left < Index{width} * length_) {
      pieces.pieces = static_cast<int>(left) / length_;
      pieces.write_lane(pieces.pieces, static_cast<int>(left) % length_, y);
    }
    pieces.write(length_, y);
  }

  const Packed<T>& series_;
  const Signals<T>& signals_;
  bool across_channels_;
  Index channel_sets_;
  Index per_channel_;  ///< groups
  int length_;
};

}  // namespace

template <class T>
Index host_window_size(const SeriesLayout& layout) {
  return (Index{layout.windows} * Segments<T>::window_pitch(layout) +
          Segments<T>::own_size(layout)) *
         Segments<T>::width;
}

template <class T>
void filter_rows_on_host(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                         std::span<T> windows) {
  // Without memory, a few samples of many channels are as well many samples of a few.
  if (series.memory == 1 && series.is_shared &&
      signals.length() < smaller<Index>(signals.channels(), 4)) {
    const auto turned = [](auto array) {
      std::swap(array.extent[0], array.extent[1]);
      std::swap(array.stride[0], array.stride[1]);
      return array;
    };
    return filter_rows_on_host(exec, series, {turned(signals.x), turned(signals.y), {}, 0},
                               windows);
  }
  constexpr int min_blocks_per_worker = 1 << 12;  // summed over its outputs
  const Index window_size = host_window_size<T>(series);
  const int workers =
      std::min(worker_count(exec, signals.y.size(), min_blocks_per_worker / series.blocks),
               static_cast<int>(std::ssize(windows) / window_size));
  const Segments<T> along(series, signals, workers, false);
  const Segments<T> across(series, signals, workers, true);
  const Segments<T>& segments = across.cost() < along.cost() ? across : along;
  for_each_worker(
      exec, "karyon::volterra::filter_rows", segments.groups(), workers, [&](WorkerRange own) {
        segments.filter(own, reinterpret_cast<Lanes<T>*>(&windows[own.worker * window_size]));
      });
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, host_window_size)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, filter_rows_on_host)

}  // namespace karyon::detail::volterra_kernels
