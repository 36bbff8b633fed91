// A memory polynomial on the host. Vectors run along a tile's windows, which hold the real and the
// imaginary parts apart.
#include <algorithm>

#include "volterra/envelope_kernels.hpp"
#include "volterra/envelope_sum.hpp"
#include "volterra/host/lane_copies.hpp"
#include "volterra/host/planes.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
class EnvelopeTile {
 public:
  using Real = RealOf<T>;
  static constexpr int size = 2048;
  static constexpr int width = lanes<Real>;
  /// Their outputs, their gains, a branch's sums and its envelopes fill the registers.
  static constexpr int step_vectors = (vector_bytes == 64 ? 6 : 4) / (is_complex<T> ? 2 : 1);
  static constexpr int step = step_vectors * width;
  static constexpr int plane_size = round_up(size, step) + max_envelope_halo + 16;
  static constexpr int planes = 6;
  /// Channels that have more coefficients of their own do not share a tile.
  static constexpr int max_own_slots = 256;

  EnvelopeTile(const PackedEnvelopes<T>& program, const Signals<T>& signals,
               const EnvelopeTiles& tiles, Index number, Real* memory)
      : program_(program),
        signals_(signals),
        corner_(tiles.corner(number, size)),
        lane_bits_(tiles.lane_bits),
        channels_(
            static_cast<int>(smaller<Index>(signals.channels() - corner_.channel, tiles.lanes()))),
        times_(
            static_cast<int>(smaller<Index>(signals.length() - corner_.time, size >> lane_bits_))),
        outputs_(round_up(times_ << lane_bits_, step)),
        samples_{memory, memory + plane_size},
        envelopes_{memory + 2 * plane_size, memory + 3 * plane_size},
        sums_{memory + 4 * plane_size, memory + 5 * plane_size},
        own_slots_(reinterpret_cast<Lanes<T>*>(memory + Index{planes} * plane_size)) {}

  void filter() const {
    for (int cell = 0; cell < outputs_ && program_.pass_count == 0; cell += width)
      sums_.set_vector(cell, Lanes<T>{});
    const bool has_own = lane_bits_ > 0 && program_.slots.stride[0] != 0;
    for (int lane = 0; lane < width && has_own; ++lane) {
      const int channel = smaller(lane & ((1 << lane_bits_) - 1), channels_ - 1);
      LanePieces<const T>{&program_.slots(corner_.channel + channel, 0), 0, 1, 1}.read_lane(
          0, static_cast<int>(program_.slots.extent[1]), lane, own_slots_);
    }
    for (int number = 0; number < program_.pass_count; ++number) {
      const EnvelopePass& pass = program_.passes[number];
      stage(pass.samples, samples_);
      if (pass.envelopes.size() > 0) stage_envelopes(pass);
      if (has_own) add_pass(pass, own_slots_, number > 0);
      if (!has_own) add_pass(pass, &program_.slots(corner_.channel, 0), number > 0);
    }
    write();
  }

 private:
  struct Window {
    using Value = Lanes<T>;
    static constexpr int outputs = step_vectors;

    Planes<T> samples;
    const Real* envelopes;
    int first;
    int lane_bits;

    [[nodiscard]] KARYON_INLINE Value sample(int place, int n) const {
      return samples.vector(Index{first + (place << lane_bits)} + Index{n} * width);
    }
    [[nodiscard]] KARYON_INLINE Vector<Real> envelope(int place, int n) const {
      return load(envelopes + first + (place << lane_bits) + Index{n} * width);
    }
    KARYON_INLINE static Value coefficient(const T* slot) { return spread(*slot); }
    KARYON_INLINE static Value coefficient(const Value* slot) { return *slot; }
  };

  [[nodiscard]] int cells(Lags lags) const { return outputs_ + ((lags.size() - 1) << lane_bits_); }

  /// What no output needs is 0, since stray subnormal numbers would be slow.
  void stage(Lags lags, Planes<T> to) const {
    const Index oldest = signals_.first_time + corner_.time - (lags.end - 1);
    const int times = times_ + lags.size() - 1;
    const bool has_gaps = channels_ < 1 << lane_bits_;
    for (int cell = has_gaps ? 0 : times << lane_bits_; cell < cells(lags) + width; ++cell)
      to.set(cell, {});
    const auto begin = static_cast<int>(std::clamp<Index>(-oldest, 0, times));
    const auto end =
        static_cast<int>(std::clamp<Index>(signals_.x.extent[1] - oldest, begin, times));
    for (const Lags edge : {Lags{0, begin}, Lags{end, times}}) {
      for (int time = edge.begin; time < edge.end; ++time) {
        for (int lane = 0; lane < channels_; ++lane)
          to.set((time << lane_bits_) + lane,
                 signals_.sample(corner_.channel + lane, oldest + time));
      }
    }
    if (begin == end) return;
    for_each_element(signals_.x, oldest, begin, end,
                     [&](int cell, const T& x) { to.set(cell, x); });
  }

  void stage_envelopes(const EnvelopePass& pass) const {
    const bool is_staged = pass.samples.holds(pass.envelopes);
    if (!is_staged) stage(pass.envelopes, envelopes_);
    const Planes<T> from = is_staged ? samples_ : envelopes_;
    const int first = is_staged ? (pass.samples.end - pass.envelopes.end) << lane_bits_ : 0;
    const bool squared = program_.even_powers;
    Real* const to = envelopes_.re;
    for (int cell = 0, count = cells(pass.envelopes); cell < count; cell += width)
      store(to + cell, envelope_of<Real>(from.vector(first + cell), squared));
  }

  template <class Slot>
  [[gnu::noinline]] void add_pass(const EnvelopePass& pass, const Slot* slots,
                                  bool has_sums) const {
    const bool prefetches =
        !has_sums && times_ == size && signals_.x.stride[1] == 1 && signals_.y.stride[1] == 1;
    for (int first = 0; first < outputs_; first += step) {
      if (prefetches) prefetch_step(first);
      EnvelopeSum<Window> sum;
      for (int n = 0; n < Window::outputs && has_sums; ++n)
        sum.y[n] = sums_.vector(first + n * width);
      sum.add(Window{samples_, envelopes_.re, first, lane_bits_}, pass, program_.steps, slots);
      for (int n = 0; n < Window::outputs; ++n) sums_.set_vector(first + n * width, sum.y[n]);
    }
  }

  /// Memory brings this tile's outputs and the next one's samples while a pass is summed.
  KARYON_INLINE void prefetch_step(int first) const {
    const T* const x = signals_.x.data + corner_.channel * signals_.x.stride[0];
    const T* const y = &signals_.y(corner_.channel, corner_.time);
    constexpr int line = cache_line_bytes / sizeof(T);
    for (Index time = first; time < first + step; time += line) {
      prefetch_ahead(x, signals_.first_time + corner_.time + size + time);
      prefetch_ahead(y, time);
    }
  }

  void write() const {
    for_each_element(signals_.y, corner_.time, 0, times_,
                     [sums = sums_](int cell, T& y) { y = sums.at(cell); });
  }

  /// The times [begin, end) from `origin` on. The compiler turns the runs of neighbours to vectors.
  template <class Element, class Visit>
  void for_each_element(const Strided<Element, 2>& array, Index origin, int begin, int end,
                        const Visit& visit) const {
    const auto run = [&](Element* first, Index stride, int cell, int count) {
      if (stride == 1) {
        for (int k = 0; k < count; ++k) visit(cell + k, first[k]);
      } else {
        for (int k = 0; k < count; ++k) visit(cell + k, first[k * stride]);
      }
    };
    if (lane_bits_ == 0)
      return run(&array(corner_.channel, origin + begin), array.stride[1], begin, end - begin);
    for (int time = begin; time < end; ++time) {
      Element* const first = &array(corner_.channel, origin + time);
      prefetch_ahead(first, 16 * array.stride[1]);
      run(first, array.stride[0], time << lane_bits_, channels_);
    }
  }

  const PackedEnvelopes<T>& program_;
  const Signals<T>& signals_;
  EnvelopeTiles::Corner corner_;
  int lane_bits_;
  int channels_;
  int times_;
  int outputs_;  ///< in whole steps
  Planes<T> samples_;
  Planes<T> envelopes_;
  Planes<T> sums_;
  Lanes<T>* own_slots_;
};

}  // namespace

template <class T>
Index envelope_workspace_size() {
  using Tile = EnvelopeTile<T>;
  return Tile::planes * Tile::plane_size +
         Tile::max_own_slots * sizeof(Lanes<T>) / sizeof(RealOf<T>);
}

template <class T>
void filter_envelopes_on_host(Executor exec, const PackedEnvelopes<T>& program,
                              const Signals<T>& signals, std::span<RealOf<T>> workspace) {
  using Tile = EnvelopeTile<T>;
  // Every vector of a tile has the same coefficients.
  const int sharing = program.slots.stride[0] == 0                     ? 32
                      : program.slots.extent[1] <= Tile::max_own_slots ? Tile::width
                                                                       : 1;
  const int max_lanes = signals.interleaved() || signals.length() < 64 ? sharing : 1;
  const EnvelopeTiles tiles(signals, program.span, Tile::size, max_lanes);
  const Index each = envelope_workspace_size<T>();
  const int workers =
      std::min(worker_count(exec, tiles.count()), static_cast<int>(std::ssize(workspace) / each));
  for_each_worker(exec, "karyon::volterra::filter_envelopes", tiles.count(), workers,
                  [&](WorkerRange own) {
                    for (Index number = own.begin; number < own.end; ++number)
                      Tile(program, signals, tiles, number, &workspace[own.worker * each]).filter();
                  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, envelope_workspace_size)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, filter_envelopes_on_host)

}  // namespace karyon::detail::volterra_kernels
