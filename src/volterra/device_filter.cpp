// The third-order filter on a GPU: samples in scratch, partial sums in registers.
#include "support/teams.hpp"
#include "support/workspace.hpp"
#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

constexpr int team_size = 128;

/// A band of 8 lags for each of a thread's outputs. With 4 outputs, a step is 32 multiply-adds for
/// 4 samples and one row, which the loads can feed. Short signals take 1, to have more threads.
template <class T, int Outputs>
struct ThreadTile {
  static constexpr int width = 8;
  static constexpr int outputs = Outputs;
  using Value = T;
  using Row = Packet<T, width>;

  const T* newest;  // of the thread's first output; the others lie a team apart

  KOKKOS_FORCEINLINE_FUNCTION static Row coefficients(const Row& row) { return row; }
  KOKKOS_FORCEINLINE_FUNCTION T sample(int output, int lag) const {
    return newest[output * team_size - lag];
  }
};

/// A team sums one part of the kernel for one block of outputs, into a row of `sums`.
template <class T, int Outputs>
struct FilterFolded {
  using Tile = ThreadTile<T, Outputs>;
  static constexpr int block_size = team_size * Outputs;

  Strided<const T, 1> x;
  const T* folded;
  int memory;
  Strided<T, 2> sums;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    const int parts = static_cast<int>(sums.extent[0]);
    const int part = team.league_rank() % parts;
    const Index first = Index{team.league_rank() / parts} * block_size;

    T* const window = team_scratch<T>(team);
    for (int i = rank; i < block_size + memory - 1; i += team_size) {
      window[i] = first + i < x.extent[0] ? x(first + i) : 0;
    }
    team.team_barrier();

    FoldedSum<Tile> sum;
    sum.add(Tile{window + rank + memory - 1}, reinterpret_cast<const typename Tile::Row*>(folded),
            memory, part, parts);
    KARYON_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      const Index n = first + output * team_size + rank;
      if (n < sums.extent[1]) sums(part, n) = sum.y[output];
    }
  }
};

/// Adds the parts in a fixed order, so that the result repeats bit for bit.
template <class T>
struct AddParts {
  Strided<T, 2> sums;
  Strided<T, 1> y;

  KOKKOS_FUNCTION void operator()(Index n) const {
    T total = 0;
    KARYON_UNROLL_BY(16)
    for (Index part = 0; part < sums.extent[0]; ++part) total += sums(part, n);
    y(n) = total;
  }
};

template <int Outputs, class T>
void filter(Executor exec, const Signals<T>& signals, const T* folded, Strided<T, 2> sums) {
  using Kernel = FilterFolded<T, Outputs>;
  const int memory = static_cast<int>(signals.memory);
  const League league{ceil_div(sums.extent[1], Kernel::block_size) * sums.extent[0], team_size,
                      sizeof(T) * (Kernel::block_size + memory - 1)};
  for_each_team<team_size, 4>(exec, "karyon::volterra::filter_folded", league,
                              Kernel{signals.x, folded, memory, sums});
}

}  // namespace

template <class T>
void filter_folded_on_device(Executor exec, const Signals<T>& signals, Strided<const T, 3> kernel) {
  constexpr int wide = 4;
  constexpr int min_split_memory = 12;  // below it, a thread's whole sum is quicker than a launch
  const FoldedLayout layout{static_cast<int>(signals.memory), ThreadTile<T, wide>::width};
  const Workspace<T> folded(exec, "karyon::volterra::folded_kernel", layout.size());
  fold(exec, kernel, layout, folded.data());

  // A signal too short to fill the GPU is filtered in parts, each with its share of the lags j.
  const Index length = signals.y.size();
  const Index parts =
      layout.memory < min_split_memory
          ? 1
          : smaller<Index>(ceil_div<Index>(resident_threads(exec), length), layout.memory);
  const Workspace<T> partial(exec, "karyon::volterra::partial_sums",
                             parts > 1 ? parts * length : 0);
  const Strided<T, 2> sums =
      parts > 1 ? Strided<T, 2>{partial.data(), {parts, length}, {length, 1}}
                : Strided<T, 2>{signals.y.data, {1, length}, {0, signals.y.stride[0]}};
  if (parts * length >= resident_threads(exec) / 2) {
    filter<wide>(exec, signals, folded.data(), sums);
  } else {
    filter<1>(exec, signals, folded.data(), sums);
  }
  if (parts > 1) {
    for_each_device_index(exec, "karyon::volterra::add_parts", length,
                          AddParts<T>{sums, signals.y});
  }
}

template void filter_folded_on_device(Executor, const Signals<float>&, Strided<const float, 3>);
template void filter_folded_on_device(Executor, const Signals<double>&, Strided<const double, 3>);

}  // namespace karyon::detail::volterra_kernels
