// A pass of the fft method on the GPU. A team takes a block. In each round, a thread holds the 16
// points that differ in a window of four bits; between rounds they change hands in scratch.
#include "backend/teams.hpp"
#include "conv2d/fourier_pass.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

using math::Direction;

template <class T>
struct TransformInTeams {
  static constexpr int block_bits = team_block_bits<T>;
  static constexpr int own = 1 << thread_point_bits;
  static constexpr int top_window = block_bits - thread_point_bits;
  static constexpr int team_size = 1 << top_window;

  using Point = math::ComplexPoint<T>;
  using Points = Point[own];

  FourierPass<T> pass;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const unsigned thread = team.team_rank();
    const int array = team.league_rank() >> (pass.tile_bits - block_bits);
    const unsigned block = team.league_rank() - (array << (pass.tile_bits - block_bits));
    Point* const scratch = team_scratch<Point>(team);
    Point* const points = reinterpret_cast<Point*>(pass.points) + (Index{array} << pass.tile_bits);
    const int last_round = (top_window - pass.bits.low + thread_point_bits - 1) / thread_point_bits;
    // A spectrum lies as the threads hold it, side by side.
    const unsigned place = (block << block_bits) + thread;

    Points x;
    if (pass.gathers) {
      gather(pass.fields.pair_of(array, pass.fields.channels), block, thread, scratch);
      await_scratch_copies(team);
      KARYON_UNROLL
      for (int k = 0; k < own; ++k) x[k] = scratch[slot(thread) + k * team_size];
    } else if (pass.forward || !pass.multiplies) {
      const int window = window_of(pass.forward ? 0 : last_round);
      const Point* from = points + first_index(block, thread, window);
      KARYON_UNROLL
      for (int k = 0; k < own; ++k) x[k] = from[unsigned(k) << (window + pass.bits.skipped)];
    }

    KARYON_NO_UNROLL
    for (int round = 0; pass.forward; ++round) {
      transform<Direction::forward>(x, round, block, thread);
      if (round == last_round) break;
      exchange(team, x, window_of(round), window_of(round + 1), scratch);
    }
    if (pass.multiplies) multiply(x, pass.fields.pair_of(array, pass.fields.filters), place);
    KARYON_NO_UNROLL
    for (int round = last_round; pass.inverse; --round) {
      transform<Direction::inverse>(x, round, block, thread);
      if (round == 0) break;
      exchange(team, x, window_of(round), window_of(round - 1), scratch);
    }

    if (pass.scatters) {
      const TilePair pair = pass.fields.pair_of(array, pass.fields.filters);
      scatter(pair, 0, block, thread, [&](int k) { return x[k].re; });
      return scatter(pair, 1, block, thread, [&](int k) { return x[k].im; });
    }
    const int window = window_of(pass.inverse ? 0 : last_round);
    const bool is_spectrum = pass.is_innermost() && !pass.inverse;
    Point* const to = points + (is_spectrum ? place : first_index(block, thread, window));
    const int shift = is_spectrum ? top_window : window + pass.bits.skipped;
    KARYON_UNROLL
    for (int k = 0; k < own; ++k) to[unsigned(k) << shift] = x[k];
  }

  /// Its lowest bit. The last may overlap the one before.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int window_of(int round) const {
    return larger(top_window - round * thread_point_bits, pass.bits.low);
  }

  KOKKOS_FORCEINLINE_FUNCTION static unsigned first_point(unsigned thread, int window) {
    return (thread & ((1U << window) - 1)) | thread >> window << (window + thread_point_bits);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned first_index(unsigned block, unsigned thread,
                                                                 int window) const {
    return pass.bits.index(block, first_point(thread, window));
  }

  /// Neighbouring threads then use different banks, under any window.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned slot(unsigned point) {
    return point ^ (point >> thread_point_bits & (128 / sizeof(Point) - 1));
  }

  template <Direction Way>
  KOKKOS_FORCEINLINE_FUNCTION void transform(Points& x, int round, unsigned block,
                                             unsigned thread) const {
    const int window = window_of(round);
    const unsigned left = pass.levels & ((1U << (block_bits - round * thread_point_bits)) - 1);
    math::transform_bits<Way, thread_point_bits>(x, left >> window, pass.roots,
                                                 first_index(block, thread, window),
                                                 window + pass.bits.skipped);
  }

  /// A thread writes only the slots that it has read last, so one barrier is enough.
  KOKKOS_FORCEINLINE_FUNCTION static void exchange(const Team& team, Points& x, int from, int to,
                                                   Point* scratch) {
    const auto for_each_slot = [&](int window, const auto& visit) {
      unsigned bytes[own] = {slot(first_point(team.team_rank(), window)) * unsigned{sizeof(Point)}};
      KARYON_UNROLL
      for (int k = 0; k < own; ++k) {
        const int lowest = k & -k;
        if (k > 0) bytes[k] = bytes[k - lowest] ^ slot(lowest << window) * unsigned{sizeof(Point)};
        visit(k, *reinterpret_cast<Point*>(reinterpret_cast<char*>(scratch) + bytes[k]));
      }
    };
    for_each_slot(from, [&](int k, Point& point) { point = x[k]; });
    plain_barrier(team);
    for_each_slot(to, [&](int k, const Point& point) { x[k] = point; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(Points& x, const TilePair& pair, unsigned place) const {
    const auto* w =
        reinterpret_cast<const Point*>(pass.spectra_of(pair)) + pass.spectrum_offset(place);
    const auto offset = [&](int k) { return pass.spectrum_offset(k << top_window); };
    if (pass.forward) {
      KARYON_UNROLL
      for (int k = 0; k < own; ++k) x[k] = add_correlation<Point>({}, x[k], w[offset(k)]);
      return;
    }
    const auto* channel = reinterpret_cast<const Point*>(pass.channels_of(pair)) + place;
    KARYON_UNROLL
    for (int k = 0; k < own; ++k) x[k] = {};
    KARYON_NO_UNROLL
    for (int left = pass.fields.channels.value(); left > 0; --left) {
      KARYON_UNROLL
      for (int k = 0; k < own; ++k)
        x[k] = add_correlation(x[k], channel[k * team_size], w[offset(k)]);
      channel += Index{1} << pass.tile_bits;
      w += Index{1} << pass.spectrum_bits;
    }
  }

  /// From one of a thread's points to the next, in the top window. That lies in the first axis.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cell_step() const {
    return 1 << (pass.fields.tiles[0].bits - thread_point_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION void gather(const TilePair& pair, unsigned block, unsigned thread,
                                          Point* scratch) const {
    const TiledFields<T>& fields = pass.fields;
    const unsigned index = first_index(block, thread, top_window);
    const int first = fields.tiles[0].cell_of(index);
    const Index stride = fields.input.stride[2];
    KARYON_NO_UNROLL
    for (int part = 0; part < 2; ++part) {
      T* const to = reinterpret_cast<T*>(scratch + slot(thread)) + part;
      const auto source = [&](int along) {
        return fields.source(along, fields.side(pair, part, along),
                             fields.tiles[along].cell_of(index));
      };
      const Index h = source(1);
      const Index w = source(2);
      const TileSide side = fields.side(pair, part, 0);
      const T* line = nullptr;
      if (smaller(h, w) >= 0 && fields.planes.size > 0)
        line = &fields.input(pair.n, Index{pair.group} * fields.channels.value() + pair.in_group, 0,
                             h, w);
      const Index front = fields.position(0, side, first);
      const int reach = (own - 1) * cell_step();
      const Index step = Index{cell_step()} * fields.tiles[0].cell_step;
      if (line != nullptr && front >= 0 && front + (own - 1) * step < fields.planes.size &&
          first + reach < fields.used_cells(0, side)) {
        const T* from = line + front * stride;
        KARYON_UNROLL
        for (int k = 0; k < own; ++k, from += step * stride)
          copy_to_scratch<true>(to + 2 * k * team_size, from);
        continue;
      }
      KARYON_NO_UNROLL
      for (int k = 0; k < own; ++k) {
        const Index d = fields.source(0, side, first + k * cell_step());
        if (line != nullptr && d >= 0) {
          copy_to_scratch<true>(to + 2 * k * team_size, line + d * stride);
        } else {
          to[2 * k * team_size] = fields.value_outside(smaller(d, smaller(h, w)));
        }
      }
    }
  }

  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION void scatter(const TilePair& pair, int part, unsigned block,
                                           unsigned thread, const Sum& sum) const {
    const TiledFields<T>& fields = pass.fields;
    const unsigned index = first_index(block, thread, top_window);
    const auto target = [&](int along) {
      return fields.target(along, fields.side(pair, part, along),
                           fields.tiles[along].cell_of(index));
    };
    const Index p = target(1);
    const Index q = target(2);
    const TileSide side = fields.side(pair, part, 0);
    if (smaller(p, q) < 0 || side.count == 0) return;
    const Index filter = Index{pair.group} * fields.filters.value() + pair.in_group;
    T* const line = &fields.output(pair.n, filter, side.first, p, q);
    const T bias = fields.bias[filter];
    const int first = fields.tiles[0].cell_of(index);
    const Index stride = fields.tiles[0].output_step * fields.output.stride[2];
    KARYON_UNROLL
    for (int k = 0; k < own; ++k) {
      const int z = fields.tiles[0].output_at(first + k * cell_step(), side.count);
      if (z >= 0) fields.finish(fields.scale * sum(k), bias, line[z * stride]);
    }
  }
};

}  // namespace

template <class T>
void transform_in_teams(Executor exec, const FourierPass<T>& pass) {
  using Functor = TransformInTeams<T>;
  for_each_team<Functor::team_size, sizeof(T) == 4 ? 3 : 4>(
      exec, "karyon::conv2d::transform_in_teams",
      {pass.blocks(), Functor::team_size, sizeof(typename Functor::Point) << Functor::block_bits},
      Functor{pass});
}

KARYON_INSTANTIATE(KARYON_REALS, transform_in_teams)

}  // namespace karyon::detail::conv2d_kernels
