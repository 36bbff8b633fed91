// The rows of a fit's patch at one block of times, in the workspace of a host thread.
#pragma once

#include <algorithm>

#include "volterra/host/planes.hpp"
#include "volterra/regressor_value.hpp"

namespace karyon::detail::volterra_kernels {

template <class T>
class BlockRows {
 public:
  using W = Wide<T>;
  static constexpr int width = lanes<double>;
  static constexpr int step_vectors = vector_bytes == 64 || !is_complex<T> ? 4 : 2;
  static constexpr int step = step_vectors * width;
  static constexpr int lead = max_run_length;
  /// An odd number of lines keeps the rows from sharing places in a cache.
  static constexpr int row_size = lead + host_fit_block + 8;
  /// From the real parts of a row to its imaginary ones is row_size.
  static constexpr int pitch = (is_complex<T> ? 2 : 1) * row_size;

  static Index size(int rows) { return Index{pitch} * (window_rows + 1 + rows); }

  BlockRows(const Chunk<T>& chunk, double* memory)
      : chunk_(chunk),
        windows_{memory, memory + Index{window_rows} * row_size},
        rows_(memory + Index{window_rows + 1} * pitch + lead) {}

  static Planes<W> planes(double* row) { return {row, row + row_size}; }

  [[nodiscard]] double* residual() const { return rows_ - pitch; }
  [[nodiscard]] double* leader(const Patch& patch, int run) const {
    return rows_ + Index{patch.slot_of(run)} * pitch;
  }
  [[nodiscard]] double* column(const Patch& patch, int number) const {
    const FitColumn& own = chunk_.columns[number];
    return rows_ + Index{own.run - patch.runs.begin} * pitch - own.shift;
  }

  /// Zeros follow the times, up to a whole step.
  void write(const Patch& patch, Lags times) const {
    const Index now = chunk_.first + times.begin;
    const int count = round_up(times.size(), step);
    // Where the lags lie together, one window has the samples of all rows.
    const int before = lead + chunk_.lags.end - 1;
    const bool has_one_window = chunk_.lags.size() <= (window_rows - 1) * row_size;
    if (has_one_window) {
      const int halo = round_up(chunk_.longest_shift, step) + chunk_.lags.end - 1;
      read(chunk_.record.x, chunk_.x_scale, now, {-halo, count - chunk_.lags.begin},
           windows_ + before);
    }
    for (int slot = 0; slot < patch.slots(); ++slot) {
      const int number = patch.run_in(slot);
      const Run& run = chunk_.runs[number];
      const Planes<W> row = planes(leader(patch, number));
      if (number == chunk_.run_count - 1) {
        read(chunk_.record.y, chunk_.y_scale, now, {0, count}, row);
      } else {
        const Lags own{-round_up(run.count - 1, step), count};
        Planes<W> samples[3] = {};
        for (int k = 0; k < run.leader.samples(); ++k) {
          const int lag = run.leader.lags[k];
          samples[k] = windows_ + (has_one_window ? before - lag : k * row_size + lead);
          if (!has_one_window) read(chunk_.record.x, chunk_.x_scale, now - lag, own, samples[k]);
        }
        write_row(run.leader, samples, own, row);
      }
      for (int time = times.size(); time < count; ++time) row.set(time, {});
    }
  }

 private:
  static constexpr int window_rows = 3;

  /// The scaled samples at some times from `origin`.
  static void read(const Signals<T>& signal, double scale, Index origin, Lags times, Planes<W> to) {
    const auto begin = static_cast<int>(std::clamp<Index>(-origin, times.begin, times.end));
    const auto end =
        static_cast<int>(std::clamp<Index>(signal.x.extent[1] - origin, begin, times.end));
    for (const Lags edge : {Lags{times.begin, begin}, Lags{end, times.end}}) {
      for (int time = edge.begin; time < edge.end; ++time)
        to.set(time, widened(signal.sample(0, origin + time)) * scale);
    }
    if (begin == end) return;
    const T* const x = &signal.x(0, origin + begin);
    const auto copy = [&](auto stride) {
      for (Index k = 0; k < end - begin; ++k) to.set(begin + k, widened(x[k * stride]) * scale);
    };
    signal.x.stride[1] == 1 ? copy(std::integral_constant<Index, 1>()) : copy(signal.x.stride[1]);
    // The next block arrives while this one is multiplied.
    const Index apart = larger<Index>(
        cache_line_bytes / (Index{sizeof(T)} * larger<Index>(signal.x.stride[1], 1)), 1);
    for (Index k = 0; k < host_fit_block; k += apart)
      prefetch_ahead(x, (end - begin + k) * signal.x.stride[1]);
  }

  static void write_row(const Regressor leader, const Planes<W> (&samples)[3], Lags times,
                        Planes<W> row) {
    const std::array own = std::to_array(samples);
    for (Index time = times.begin; time < times.end; time += step) {
      Lanes<W> values[step_vectors];
      values_of(
          leader, [&](int sample, Index n) { return own[sample].vector(time + n * width); },
          values);
      KARYON_UNROLL
      for (Index n = 0; n < step_vectors; ++n) row.set_vector(time + n * width, values[n]);
    }
  }

  const Chunk<T>& chunk_;
  Planes<W> windows_;
  double* rows_;
};

}  // namespace karyon::detail::volterra_kernels
