// The GPU convolution, tiled in registers. A thread owns a strip of outputs down one column, for a
// pack of filters. Each input that it loads serves every filter of the pack and up to three rows of
// taps; neighbouring threads load neighbouring inputs, and share them through the first-level
// cache. A few lanes may share a strip, each with `Width` channels at a time.
#include "backend/teams.hpp"
#include "conv2d/device/totals.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

constexpr int team_size = 128;

template <class T, int PackSize, int Height, int Width>
struct ConvolveInRegisters {
  using Weights = Packet<T, PackSize>;
  using Sums = T[Height][PackSize];

  /// A thread's first output, and where its terms under one plane of taps begin.
  struct Window {
    int first_p;
    int q;
    int first_channel;
    const T* plane;
    bool plane_is_constant;
    const Weights* weights;
  };

  Convolution<T> problem;
  int threads;
  int row_step;  // in the weights
  int column_step;
  int channel_step;
  // The digits of a thread's number. Images come early where they are interleaved, as in
  // LayoutLeft. So do the packs of all groups, where channels are; of those two counts, one is 1.
  Divisor channel_lanes;
  Divisor interleaved_images;
  Divisor interleaved_packs;
  Divisor output_columns;
  Divisor strips;
  Divisor output_planes;
  Divisor planar_packs;
  Divisor group_packs;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int index = team.league_rank() * team_size + team.team_rank();
    const int lanes = channel_lanes.value();
    if (index >= threads && lanes == 1) return;
    // The lanes add their sums together, so none may leave.
    const bool exists = index < threads;
    index = smaller(index, threads - 1);
    const int lane = channel_lanes.pop_digit(index);
    const int inner_image = interleaved_images.pop_digit(index);
    const int inner_pack = interleaved_packs.pop_digit(index);
    const int q = output_columns.pop_digit(index);
    const int first_p = strips.pop_digit(index) * Height;
    const int z = output_planes.pop_digit(index);
    int group = planar_packs.pop_digit(index) + inner_pack;
    const int pack = group_packs.pop_digit(group);
    const int n = index + inner_image;
    const auto group_filters = static_cast<int>(problem.group_filters);

    const int taps = static_cast<int>(problem.rows.taps);
    // Neighbouring outputs share rows only where both step through the input alike.
    const bool rows_shared = problem.rows.stride == problem.rows.dilation;
    Sums sums = {};
    T memory[Height * PackSize];
    Totals<T, Height, PackSize> totals(problem.terms(), memory);
    KARYON_NO_UNROLL
    for (int t = 0; t < static_cast<int>(problem.planes.taps); ++t) {
      const int d = problem.planes.source(problem.planes.position(z, t));
      const Window window{
          first_p,
          q,
          lane * Width,
          &problem.input(n, group * problem.group_channels() + lane * Width, larger(d, 0), 0, 0),
          d == ImageAxis::constant_cell,
          reinterpret_cast<const Weights*>(
              &problem.weights(group, pack, lane * Width, t, 0, 0, 0))};
      for (int r = 0; r < taps;) {
        if (rows_shared && taps - r >= 3) {
          r += add_rows<3>(window, r, sums, totals);
        } else if (rows_shared && taps - r == 2) {
          r += add_rows<2>(window, r, sums, totals);
        } else {
          r += add_rows<1>(window, r, sums, totals);
        }
      }
    }
    totals.add_to(sums);
    int first_k = 0;
    add_lanes<PackSize>(team, lane, 1, sums, first_k);
    if (!exists || lane >= PackSize) return;

    const int in_group = pack * PackSize + first_k;
    const int filters = smaller(group_filters - in_group, larger(PackSize / lanes, 1));
    const int rows = static_cast<int>(problem.output.extent[3]) - first_p;
    KARYON_UNROLL
    for (int k = 0; k < PackSize; ++k) {
      if (k >= filters) break;
      const int filter = group * group_filters + in_group + k;
      T* const strip = &problem.output(n, filter, z, first_p, q);
      problem.template finish_all<Height>(
          rows, problem.bias_of(filter), [&](int p) { return sums[p][k]; },
          [&](int p) -> T& { return strip[p * problem.output.stride[3]]; });
    }
  }

  /// At each distance, a lane hands half of its `Filters` to its partner, while it has several. Its
  /// sums are then those of the filters from `first_k` on.
  template <int Filters>
  KOKKOS_FORCEINLINE_FUNCTION void add_lanes(const Team& team, int lane, int distance, Sums& sums,
                                             int& first_k) const {
    const auto partners = [&](T sum) {
      return from_partner(team, sum, distance, team_scratch<T>(team));
    };
    if constexpr (Filters == 1) {
      KARYON_NO_UNROLL
      for (const int lanes = channel_lanes.value(); distance < lanes; distance *= 2) {
        KARYON_UNROLL
        for (int p = 0; p < Height; ++p) sums[p][0] += partners(sums[p][0]);
      }
    } else if (distance < channel_lanes.value()) {
      constexpr int half = Filters / 2;
      const bool is_upper = (lane & distance) != 0;
      KARYON_UNROLL
      for (int i = 0; i < Height * half; ++i) {
        T& lower = sums[i / half][i % half];
        const T upper = sums[i / half][i % half + half];
        lower = (is_upper ? upper : lower) + partners(is_upper ? lower : upper);
      }
      first_k += is_upper ? half : 0;
      add_lanes<half>(team, lane, 2 * distance, sums, first_k);
    }
  }

  /// Adds the terms of the filter rows [first_r, first_r + Taps), and returns Taps.
  template <int Taps>
  KOKKOS_FORCEINLINE_FUNCTION int add_rows(Window window, int first_r, Sums& sums,
                                           Totals<T, Height, PackSize>& totals) const {
    auto [first_p, q, first_channel, plane, plane_is_constant, weights] = window;
    constexpr int span = Height + Taps - 1;
    const ImageAxis& rows = problem.rows;
    const ImageAxis& columns = problem.columns;
    // Constant padding loads the first row or column, and a mask then replaces it, so that the
    // loads need no condition each.
    unsigned row_offset[span];
    unsigned constant_rows = plane_is_constant ? ~0U : 0;
    const auto row_stride = static_cast<unsigned>(problem.input.stride[3]);
    const int top = rows.position(first_p, first_r);
    if (top >= 0 && top + (span - 1) * rows.stride < static_cast<int>(rows.size)) {
      KARYON_UNROLL
      for (int i = 0; i < span; ++i) row_offset[i] = (top + i * rows.stride) * row_stride;
    } else {
      KARYON_UNROLL
      for (int i = 0; i < span; ++i) {
        const int h = rows.source(top + i * rows.stride);
        row_offset[i] = larger(h, 0) * row_stride;
        constant_rows |= h == ImageAxis::constant_cell ? 1U << i : 0;
      }
    }

    const int lanes = channel_lanes.value();
    weights += first_r * row_step;
    for (int c = first_channel; c < static_cast<int>(problem.group_channels());
         c += lanes * Width) {
      KARYON_NO_UNROLL
      for (int s = 0; s < static_cast<int>(columns.taps); ++s) {
        const int w = columns.source(columns.position(q, s));
        const unsigned column_offset =
            larger(w, 0) * static_cast<unsigned>(problem.input.stride[4]);
        Packet<T, Width> x[span];
        KARYON_UNROLL
        for (int i = 0; i < span; ++i)
          x[i] =
              *reinterpret_cast<const Packet<T, Width>*>(plane + (row_offset[i] + column_offset));
        if (Width > 1 && s == 0 && c + lanes * Width < problem.group_channels()) {
          KARYON_UNROLL
          for (int i = 0; i < span; ++i)
            prefetch_line(plane + lanes * Width + (row_offset[i] + column_offset));
        }
        if (const unsigned constant = w == ImageAxis::constant_cell ? ~0U : constant_rows) {
          KARYON_UNROLL
          for (int i = 0; i < span * Width; ++i) {
            T& cell = x[i / Width].value[i % Width];
            cell = (constant >> i / Width & 1) != 0 ? problem.fill : cell;
          }
        }
        KARYON_UNROLL
        for (int term = 0; term < Taps * Width; ++term) {
          const int r = term / Width;
          const int j = term % Width;
          const Weights weight = weights[r * row_step + s * column_step + j * channel_step];
          KARYON_UNROLL
          for (int p = 0; p < Height; ++p) {
            KARYON_UNROLL
            for (int k = 0; k < PackSize; ++k) sums[p][k] += weight.value[k] * x[p + r].value[j];
          }
        }
        totals.count(Taps * Width, sums);
      }
      weights += lanes * Width * channel_step;
      plane += lanes * Width * problem.input.stride[1];
    }
    return Taps;
  }
};

template <int PackSize, int Height, int Width, class T>
void launch_strips(Executor exec, const Convolution<T>& problem, int lanes) {
  const auto& output = problem.output;
  const Index threads = strip_count(problem, Height) * lanes;
  const Index all_packs = problem.groups() * problem.packs();
  const bool packs_interleaved = output.stride[1] < output.stride[4];
  const ConvolveInRegisters<T, PackSize, Height, Width> kernel{
      problem,
      static_cast<int>(threads),
      static_cast<int>(problem.weights.stride[4] / PackSize),
      static_cast<int>(problem.weights.stride[5] / PackSize),
      static_cast<int>(problem.weights.stride[2] / PackSize),
      Divisor(lanes),
      digit_of(images_interleaved(output) ? output.extent[0] : 1),
      digit_of(packs_interleaved ? all_packs : 1),
      digit_of(output.extent[4]),
      digit_of(ceil_div(output.extent[3], Height)),
      digit_of(output.extent[2]),
      digit_of(packs_interleaved ? 1 : all_packs),
      digit_of(problem.packs())};
  for_each_team<team_size, (Width > 1 && Height * PackSize * sizeof(T) >= 128 ? 3 : 4)>(
      exec, "karyon::conv2d::convolve_in_registers",
      {ceil_div(threads, team_size), team_size, lanes > 1 ? team_size * sizeof(T) : 0}, kernel);
}

template <int PackSize, class T>
void launch_packs(Executor exec, const Convolution<T>& problem) {
  const auto [height, lanes] = register_strip(problem, device_limits(exec));
  if (height == short_strip) return launch_strips<PackSize, short_strip, 1>(exec, problem, lanes);
  if (has_channel_packets(problem))
    return launch_strips<PackSize, tall_strip, Packet<T>::count>(exec, problem, lanes);
  launch_strips<PackSize, tall_strip, 1>(exec, problem, lanes);
}

}  // namespace

template <class T>
void convolve_in_registers(Executor exec, const Convolution<T>& problem) {
  if (problem.pack_size() == 1) return launch_packs<1>(exec, problem);
  launch_packs<register_pack>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS, convolve_in_registers)

}  // namespace karyon::detail::conv2d_kernels
