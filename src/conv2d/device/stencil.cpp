// One small filter on a volume, on the GPU. A team sweeps through the planes with a tile of each.
// A cell that a thread reads from scratch serves a column of taps in every plane of the filter.
#include "conv2d/device/plane_sweep.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct StencilTile {
  static constexpr int columns = 32;
  static constexpr int own_rows = 8;
  static constexpr int team_size = 128;
  static constexpr int rows = team_size / columns * own_rows;
  static constexpr int pitch = columns + max_stencil_taps - 1;
  static constexpr int plane_cells = (rows + max_stencil_taps - 1) * pitch;
  static constexpr int staged_planes = 8 / sizeof(T);
};

/// The filter has Depth planes, or one fewer.
template <class T, int Depth>
struct SweepStencil {
  using Tile = StencilTile<T>;
  using Sums = T[Depth][Tile::own_rows];
  using TapPillar = Packet<T, Depth + 1>;

  struct Scratch {
    TapPillar taps[max_stencil_taps][max_stencil_taps];  // by column and row
    T stages[2][Tile::staged_planes][Tile::plane_cells];
  };

  Convolution<T> problem;
  SweepGrid<Tile> grid;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const SweepPlace own = grid.place(problem, team.league_rank());
    const int thread = team.team_rank();
    Scratch& scratch = *team_scratch<Scratch>(team);
    copy_taps(thread, own.c, scratch);
    const PlaneReader<T, Tile> reader(problem, own, thread, reinterpret_cast<T*>(scratch.stages));
    PlaneWriter<T, Tile> writer(problem, own, thread);
    const T bias = problem.bias_of(own.c);
    const auto depth = static_cast<int>(problem.planes.taps);

    // Row t has the outputs whose windows hold this plane under their plane t of taps.
    Sums sums = {};
    reader.copy_planes(own.front, 0);
    KARYON_NO_UNROLL
    for (int plane = 0, turn = 0; plane < own.planes; turn ^= 1) {
      await_scratch_copies(team);
      const int end = smaller(plane + Tile::staged_planes, own.planes);
      if (end < own.planes) reader.copy_planes(own.front + end, turn ^ 1);
      const T* cells = reinterpret_cast<const T*>(scratch.stages[turn]) + writer.row * Tile::pitch +
                       writer.column;
      KARYON_NO_UNROLL
      for (; plane < end; ++plane, cells += Tile::plane_cells) {
        move_on(sums);
        add_plane(cells, scratch, sums);
        if (plane < depth - 1) continue;
        writer.write_next(
            bias, [&](int i) { return depth == Depth ? sums[Depth - 1][i] : sums[Depth - 2][i]; });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_taps(int thread, int channel, Scratch& scratch) const {
    const int r = thread / max_stencil_taps;
    const int s = thread % max_stencil_taps;
    if (r >= problem.rows.taps || s >= problem.columns.taps) return;
    KARYON_UNROLL
    for (int t = 0; t < Depth; ++t) {
      scratch.taps[s][r].value[t] =
          t < problem.planes.taps ? problem.weights(channel, 0, 0, t, r, s, 0) : 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void move_on(Sums& sums) {
    KARYON_UNROLL
    for (int t = Depth - 1; t >= 0; --t) {
      KARYON_UNROLL
      for (int i = 0; i < Tile::own_rows; ++i) sums[t][i] = t > 0 ? sums[larger(t - 1, 0)][i] : 0;
    }
  }

  /// Finds the loop that is unrolled for the filter's rows.
  template <int Rows = 1>
  KOKKOS_FORCEINLINE_FUNCTION void add_plane(const T* cells, const Scratch& scratch,
                                             Sums& sums) const {
    if constexpr (Rows < max_stencil_taps) {
      if (static_cast<int>(problem.rows.taps) > Rows)
        return add_plane<Rows + 1>(cells, scratch, sums);
    }
    KARYON_NO_UNROLL
    for (int s = 0; s < static_cast<int>(problem.columns.taps); ++s) {
      T x[Tile::own_rows + Rows - 1];
      KARYON_UNROLL
      for (int i = 0; i < Tile::own_rows + Rows - 1; ++i) x[i] = cells[i * Tile::pitch + s];
      KARYON_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const TapPillar taps = scratch.taps[s][r];
        KARYON_UNROLL
        for (int t = 0; t < Depth; ++t) {
          KARYON_UNROLL
          for (int i = 0; i < Tile::own_rows; ++i) sums[t][i] += taps.value[t] * x[i + r];
        }
      }
    }
  }
};

template <int Depth, class T>
void launch_stencil(Executor exec, const Convolution<T>& problem) {
  using Functor = SweepStencil<T, Depth>;
  using Tile = typename Functor::Tile;
  constexpr int registers = (Depth + 2) * Tile::own_rows * sizeof(T) / 4 + 40;
  constexpr int resident = larger(65536 / Tile::team_size / registers, 2);
  const SweepGrid<Tile> grid(std::to_array(problem.output.extent), problem.planes.taps,
                             device_limits(exec).resident_teams(Tile::team_size, resident));
  for_each_team<Tile::team_size, resident>(
      exec, "karyon::conv2d::sweep_stencil",
      {grid.teams(), Tile::team_size, sizeof(typename Functor::Scratch)}, Functor{problem, grid});
}

}  // namespace

template <class T>
void sweep_stencil(Executor exec, const Convolution<T>& problem) {
  with_constant<1, max_stencil_taps / 2>(
      static_cast<int>(problem.planes.taps / 2),
      [&](auto pairs) { launch_stencil<2 * pairs() + 1>(exec, problem); });
}

KARYON_INSTANTIATE(KARYON_REALS, sweep_stencil)

}  // namespace karyon::detail::conv2d_kernels
