// A separable filter on the GPU, with no intermediate field. A team sweeps through the planes with
// a tile of each. It filters the tile along its columns and rows in scratch, and through the planes
// in registers. An image is swept row by row, several at each turn.
#include "conv2d/device/plane_sweep.hpp"
#include "conv2d/device/sliding.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T, bool Volume>
struct SweepTile {
  static constexpr int width = Packet<T>::count;
  static constexpr int halo = max_sweep_taps[Volume ? 1 : 0] - 1;
  static constexpr int team_size = Volume ? 256 : 128;
  static constexpr int columns = Volume ? 8 * width : team_size;
  static constexpr int rows = Volume ? 32 : 1;
  static constexpr int own_rows = rows * columns / team_size;
  static constexpr int staged_rows = Volume ? rows + halo : 1;
  static constexpr int staged_planes = Volume ? 1 : 4 * width;
  static constexpr int lines = staged_planes * staged_rows;
  /// The packets of a line that one thread filters.
  static constexpr int run = Volume ? 2 : 4;
  // In packets. They are odd, so that threads on neighbouring lines use different banks.
  static constexpr int stage_pitch = (columns + halo) / width + 1;
  static constexpr int filtered_pitch = columns / width + 1;
  static constexpr int pitch = stage_pitch * width;
  static constexpr int plane_cells = staged_rows * pitch;

  struct Scratch {
    Packet<T> stages[2][lines * stage_pitch];
    Packet<T> filtered[(lines + (Volume ? width : 0)) * filtered_pitch];
    Packet<T> taps[3][halo / width + 1];
  };
};

/// The sums of the outputs whose windows hold the next plane. Each moves on by one place with the
/// multiply-add that gives it its next term. The filter has Depth taps, or up to three fewer.
template <class T, int Depth, int Count>
class PlaneSums {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void add(const Packet<T>* taps, const T (&cells)[Count]) {
    constexpr int width = Packet<T>::count;
    Packet<T> weights;
    KARYON_UNROLL
    for (int t = Depth - 1; t >= 0; --t) {
      if (t == Depth - 1 || t % width == width - 1) weights = taps[t / width];
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i) {
        const T weight = weights.value[t % width];
        sums_[t][i] = t > 0 ? sums_[larger(t - 1, 0)][i] + weight * cells[i] : weight * cells[i];
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T whole(int taps, int i) const {
    T sum = sums_[Depth - 1][i];
    KARYON_UNROLL
    for (int fewer = Depth - 3; fewer < Depth; ++fewer)
      sum = taps == fewer ? sums_[fewer - 1][i] : sum;
    return sum;
  }

 private:
  T sums_[Depth][Count] = {};
};

template <class T, bool Volume, int Depth>
struct SweepSeparably {
  using Tile = SweepTile<T, Volume>;
  using Scratch = typename Tile::Scratch;

  SeparableConvolution<T> problem;
  SweepGrid<Tile> grid;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const SweepPlace own = grid.place(problem, team.league_rank());
    const int thread = team.team_rank();
    Scratch& scratch = *team_scratch<Scratch>(team);
    copy_taps(thread, scratch);
    const PlaneReader<T, Tile> reader(problem, own, thread, reinterpret_cast<T*>(scratch.stages));
    PlaneWriter<T, Tile> writer(problem, own, thread);

    PlaneSums<T, Depth, Tile::own_rows> sums;
    reader.copy_planes(own.front, 0);
    KARYON_NO_UNROLL
    for (int plane = 0, turn = 0; plane < own.planes; turn ^= 1) {
      await_scratch_copies(team);
      const int end = smaller(plane + Tile::staged_planes, own.planes);
      if (end < own.planes) reader.copy_planes(own.front + end, turn ^ 1);
      filter_lines(thread, scratch.stages[turn], scratch);
      plain_barrier(team);

      constexpr int pitch = Tile::filtered_pitch * Tile::width;
      const T* cell =
          reinterpret_cast<const T*>(scratch.filtered) + writer.row * pitch + writer.column;
      Packet<T> plane_taps[ceil_div(Depth, Tile::width)];
      if constexpr (!Volume) {
        KARYON_UNROLL
        for (int p = 0; p < ceil_div(Depth, Tile::width); ++p) plane_taps[p] = scratch.taps[0][p];
      }
      KARYON_UNROLL_BY(4)
      for (int staged = 0; staged < Tile::staged_planes; ++staged, ++plane, cell += pitch) {
        T cells[1][Tile::own_rows] = {};
        if constexpr (Volume) {
          add_sliding(cells, scratch.taps[1], taps(1), [&](int p) { return down(cell, p, pitch); });
        } else {
          cells[0][0] = *cell;
        }
        sums.add(Volume ? scratch.taps[0] : plane_taps, cells[0]);
        if (plane < taps(0) - 1 || plane >= end) continue;
        writer.write_next(0, [&](int i) { return sums.whole(taps(0), i); });
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int taps(int along) const {
    return static_cast<int>(problem.axis(along).taps);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Packet<T> down(const T* column, int packet, int pitch) {
    Packet<T> cells;
    KARYON_UNROLL
    for (int i = 0; i < Tile::width; ++i)
      cells.value[i] = column[(packet * Tile::width + i) * pitch];
    return cells;
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_taps(int thread, Scratch& scratch) const {
    KARYON_UNROLL
    for (int along = 0; along < 3; ++along) {
      const Strided<const T, 1>& factor = problem.factors[along];
      if (thread < factor.extent[0])
        reinterpret_cast<T*>(scratch.taps[along])[thread] = factor(thread);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void filter_lines(unsigned thread, const Packet<T>* stage,
                                                Scratch& scratch) const {
    const unsigned line = thread % Tile::lines;
    const unsigned first = thread / Tile::lines * Tile::run;
    if (first >= Tile::columns / Tile::width) return;
    const Packet<T>* const cells = stage + line * Tile::stage_pitch + first;
    T sums[1][Tile::run * Tile::width] = {};
    add_sliding(sums, scratch.taps[2], taps(2), [&](int packet) { return cells[packet]; });
    store_packets(scratch.filtered + line * Tile::filtered_pitch + first, sums[0]);
  }
};

template <bool Volume, int Depth, class T>
void launch_sweep(Executor exec, const SeparableConvolution<T>& problem) {
  using Tile = SweepTile<T, Volume>;
  constexpr int sum_registers = Depth * (Volume ? Tile::own_rows : 2) * sizeof(T) / 4;
  constexpr int resident =
      smaller(65536 / Tile::team_size / (sum_registers + (Volume ? 48 : 28)), 6);
  const SweepGrid<Tile> grid(std::to_array(problem.output.extent), problem.planes.taps,
                             device_limits(exec).resident_teams(Tile::team_size, resident));
  for_each_team<Tile::team_size, resident>(
      exec, "karyon::conv2d::sweep_separably",
      {grid.teams(), Tile::team_size, sizeof(typename Tile::Scratch)},
      SweepSeparably<T, Volume, Depth>{problem, grid});
}

template <bool Volume, class T>
void launch_at_depth(Executor exec, const SeparableConvolution<T>& problem) {
  with_constant<1, SweepTile<T, Volume>::halo / 4>(
      static_cast<int>(ceil_div(problem.planes.taps - 1, 4)),
      [&](auto fours) { launch_sweep<Volume, 4 * fours() + 1>(exec, problem); });
}

}  // namespace

template <class T>
void sweep_separably(Executor exec, const SeparableConvolution<T>& problem) {
  if (problem.factors[1].extent[0] > 0) return launch_at_depth<true>(exec, problem);
  launch_at_depth<false>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS, sweep_separably)

}  // namespace karyon::detail::conv2d_kernels
