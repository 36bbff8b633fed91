// The GPU convolution, tiled in registers. A thread owns a strip of outputs down one column, for a
// pack of filters. Each input that it loads serves every filter of the pack and up to three rows of
// taps; neighbouring threads load neighbouring inputs, and share them through the first-level
// cache.
#include "backend/teams.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

constexpr int team_size = 128;

template <class T, int PackSize, int Height>
struct ConvolveInRegisters {
  using Weights = Packet<T, PackSize>;
  using Sums = T[Height][PackSize];

  Convolution<T> problem;
  unsigned group_filters;
  unsigned group_packs;
  unsigned strips;  // in a column of the output
  unsigned threads;
  int row_step;  // in the weights
  int column_step;
  // Where images are interleaved, as in LayoutLeft, neighbouring threads take neighbouring images.
  unsigned interleaved_images;
  // Likewise the packs of all groups, where channels are. Of these two counts, one is 1.
  unsigned interleaved_packs;
  unsigned planar_packs;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    unsigned index = static_cast<unsigned>(team.league_rank()) * team_size + team.team_rank();
    if (index >= threads) return;
    const unsigned inner_image = pop_digit(index, interleaved_images);
    const unsigned inner_pack = pop_digit(index, interleaved_packs);
    const int q =
        static_cast<int>(pop_digit(index, static_cast<unsigned>(problem.output.extent[3])));
    const int first_p = static_cast<int>(pop_digit(index, strips)) * Height;
    unsigned group = pop_digit(index, planar_packs) + inner_pack;
    const unsigned pack = pop_digit(group, group_packs);
    const unsigned n = index + inner_image;

    const T* planes = &problem.input(n, group * problem.group_channels(), 0, 0);
    const Weights* weights =
        reinterpret_cast<const Weights*>(&problem.weights(group, pack, 0, 0, 0, 0));
    const int taps = static_cast<int>(problem.rows.taps);
    // Neighbouring outputs share rows only where both step through the input alike.
    const bool rows_shared = problem.rows.stride == problem.rows.dilation;
    Sums sums = {};
    for (int r = 0; r < taps;) {
      if (rows_shared && taps - r >= 3) {
        r += add_rows<3>(planes, weights, first_p, q, r, sums);
      } else if (rows_shared && taps - r == 2) {
        r += add_rows<2>(planes, weights, first_p, q, r, sums);
      } else {
        r += add_rows<1>(planes, weights, first_p, q, r, sums);
      }
    }

    const unsigned first_filter = group * group_filters + pack * PackSize;
    const int rows = static_cast<int>(problem.output.extent[2]) - first_p;
    T* strip = &problem.output(n, first_filter, first_p, q);
    KARYON_UNROLL
    for (int k = 0; k < PackSize; ++k, strip += problem.output.stride[1]) {
      if (pack * PackSize + k >= group_filters) break;
      problem.template finish_all<Height>(
          rows, problem.bias_of(first_filter + k), [&](int p) { return sums[p][k]; },
          [&](int p) -> T& { return strip[p * problem.output.stride[2]]; });
    }
  }

  /// Adds the terms of the filter rows [first_r, first_r + Taps), and returns Taps.
  template <int Taps>
  KOKKOS_FORCEINLINE_FUNCTION int add_rows(const T* plane, const Weights* weights, int first_p,
                                           int q, int first_r, Sums& sums) const {
    constexpr int span = Height + Taps - 1;
    const ImageAxis& rows = problem.rows;
    const ImageAxis& columns = problem.columns;
    // Constant padding loads the first row or column, and a mask then replaces it, so that the
    // loads need no condition each.
    unsigned row_offset[span];
    unsigned constant_rows = 0;
    KARYON_UNROLL
    for (int i = 0; i < span; ++i) {
      const int h = rows.source(rows.position(first_p + i, first_r));
      row_offset[i] = larger(h, 0) * static_cast<unsigned>(problem.input.stride[2]);
      constant_rows |= h == ImageAxis::constant_cell ? 1U << i : 0;
    }

    weights += first_r * row_step;
    for (int c = 0; c < static_cast<int>(problem.group_channels()); ++c) {
      KARYON_NO_UNROLL
      for (int s = 0; s < static_cast<int>(columns.taps); ++s) {
        const int w = columns.source(columns.position(q, s));
        const unsigned column_offset =
            larger(w, 0) * static_cast<unsigned>(problem.input.stride[3]);
        T x[span];
        KARYON_UNROLL
        for (int i = 0; i < span; ++i) x[i] = plane[row_offset[i] + column_offset];
        if (const unsigned constant = w == ImageAxis::constant_cell ? ~0U : constant_rows) {
          KARYON_UNROLL
          for (int i = 0; i < span; ++i) x[i] = (constant >> i & 1) != 0 ? problem.fill : x[i];
        }
        KARYON_UNROLL
        for (int r = 0; r < Taps; ++r) {
          const Weights weight = weights[r * row_step + s * column_step];
          KARYON_UNROLL
          for (int p = 0; p < Height; ++p) {
            KARYON_UNROLL
            for (int k = 0; k < PackSize; ++k) sums[p][k] += weight.value[k] * x[p + r];
          }
        }
      }
      weights += rows.taps * columns.taps;
      plane += problem.input.stride[1];
    }
    return Taps;
  }
};

template <int PackSize, int Height, class T>
void launch_strips(Executor exec, const Convolution<T>& problem) {
  const auto& output = problem.output;
  const Index threads = strip_count(problem, Height);
  const auto all_packs = static_cast<unsigned>(problem.groups() * problem.packs());
  const bool packs_interleaved = output.stride[1] < output.stride[3];
  const ConvolveInRegisters<T, PackSize, Height> kernel{
      problem,
      static_cast<unsigned>(problem.group_filters),
      static_cast<unsigned>(problem.packs()),
      static_cast<unsigned>(ceil_div(output.extent[2], Height)),
      static_cast<unsigned>(threads),
      static_cast<int>(problem.weights.stride[3] / PackSize),
      static_cast<int>(problem.weights.stride[4] / PackSize),
      static_cast<unsigned>(images_interleaved(output) ? output.extent[0] : 1),
      packs_interleaved ? all_packs : 1,
      packs_interleaved ? 1 : all_packs};
  for_each_team<team_size, 4>(exec, "karyon::conv2d::convolve_in_registers",
                              {ceil_div(threads, team_size), team_size}, kernel);
}

}  // namespace

template <class T>
void convolve_in_registers(Executor exec, const Convolution<T>& problem) {
  const bool tall = strip_count(problem, tall_strip) >= device_limits(exec).resident_threads(256);
  if (problem.pack_size() == register_pack) {
    (tall ? launch_strips<register_pack, tall_strip, T>
          : launch_strips<register_pack, short_strip, T>)(exec, problem);
  } else {
    (tall ? launch_strips<1, tall_strip, T> : launch_strips<1, short_strip, T>)(exec, problem);
  }
}

KARYON_INSTANTIATE(KARYON_REALS, convolve_in_registers)

}  // namespace karyon::detail::conv2d_kernels
