// The GPU convolution as a matrix product, positions by terms times terms by filters, whose left
// factor exists only in scratch, a few terms at a time.
#include "conv2d/device/product_tiles.hpp"
#include "conv2d/positions.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// The terms of one position, tap by tap with the channels innermost, so that the boundary is
/// settled once for each tap.
template <class T>
class PatchReader {
 public:
  KOKKOS_FORCEINLINE_FUNCTION PatchReader(const Convolution<T>& problem, int group, Position at)
      : problem_(problem),
        planes_(&problem.input(at.n, group * problem.group_channels(), 0, 0)),
        p_(static_cast<int>(at.p)),
        q_(static_cast<int>(at.q)) {}

  /// Starts to copy the next terms to scratch. Past the last, they are 0.
  template <int Count, int Pitch>
  KOKKOS_FORCEINLINE_FUNCTION void copy_next(T* to) {
    KARYON_NO_UNROLL
    for (int left = Count; left > 0;) {
      if (channels_left_ == 0) enter_next_tap();
      const int run = smaller(left, channels_left_);
      if (run == Count) {
        copy_channels<Count, Pitch>(to);
      } else {
        KARYON_NO_UNROLL
        for (int i = 0; i < run; ++i, to += Pitch) copy_channels<1, Pitch>(to);
      }
      channels_left_ -= run;
      left -= run;
    }
  }

 private:
  template <int Count, int Pitch>
  KOKKOS_FORCEINLINE_FUNCTION void copy_channels(T* to) {
    if (cell_ == nullptr) {
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i) to[i * Pitch] = constant_;
    } else {
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i, cell_ += problem_.input.stride[1])
        copy_to_scratch<true>(to + i * Pitch, cell_);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void enter_next_tap() {
    if (s_ == 0) enter_next_row();
    const int w = problem_.columns.source(problem_.columns.position(q_, s_));
    const bool constant = row_ == nullptr || w == ImageAxis::constant_cell;
    cell_ = constant ? nullptr : row_ + w * problem_.input.stride[3];
    channels_left_ = static_cast<int>(problem_.group_channels());
    if (++s_ == static_cast<int>(problem_.columns.taps)) s_ = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void enter_next_row() {
    const bool exists = r_ < static_cast<int>(problem_.rows.taps);
    const int h =
        exists ? problem_.rows.source(problem_.rows.position(p_, r_++)) : ImageAxis::constant_cell;
    row_ = h == ImageAxis::constant_cell ? nullptr : planes_ + h * problem_.input.stride[2];
    constant_ = exists ? problem_.fill : 0;
  }

  const Convolution<T>& problem_;
  const T* planes_;
  int p_;
  int q_;
  const T* row_ = nullptr;
  const T* cell_ = nullptr;
  T constant_ = 0;
  int channels_left_ = 0;
  int r_ = 0;
  int s_ = 0;
};

template <class T, class Tile>
struct MultiplyImplicitly {
  struct Scratch {
    typename Tile::Stage stages[2];
    Index output_offsets[tile_positions];
  };

  Convolution<T> problem;
  Positions positions;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int rank = team.league_rank();
    const int pack = pop_digit(rank, static_cast<int>(problem.packs()));
    const int group = pop_digit(rank, static_cast<int>(problem.groups()));
    const Index first = Index{rank} * tile_positions;
    const int thread = team.team_rank();
    const Tile tile(thread);
    Scratch& scratch = *team_scratch<Scratch>(team);

    const Position at = positions[smaller(first + thread, positions.size() - 1)];
    scratch.output_offsets[thread] = &problem.output(at.n, 0, at.p, at.q) - problem.output.data;
    PatchReader<T> reader(problem, group, at);
    const T* const weights = &problem.weights(group, pack, 0, 0, 0, 0);

    // The sums lag one stage behind the copies.
    T sums[Tile::rows][Tile::columns] = {};
    const auto terms = static_cast<int>(problem.terms());
    KARYON_NO_UNROLL
    for (int term = 0, turn = 0; term < terms + Tile::depth; term += Tile::depth, turn ^= 1) {
      if (term < terms) {
        tile.stage_weights(scratch.stages[turn], weights + term * product_pack, terms - term);
        reader.template copy_next<Tile::depth, Tile::term_pitch>(
            scratch.stages[turn].patch(thread));
      }
      if (term > 0) tile.add(scratch.stages[turn ^ 1], sums);
      if (term < terms) await_scratch_copies(team);
    }

    const auto stored = static_cast<int>(smaller<Index>(positions.size() - first, tile_positions));
    const int rows = ceil_div(stored - tile.position(0), position_step);
    Index offsets[Tile::rows];
    KARYON_UNROLL
    for (int i = 0; i < Tile::rows; ++i) offsets[i] = scratch.output_offsets[tile.position(i)];
    KARYON_UNROLL
    for (int k = 0; k < Tile::columns; ++k) {
      const int in_group = pack * product_pack + tile.filter(k);
      if (in_group >= problem.group_filters) break;
      const Index filter = group * problem.group_filters + in_group;
      T* const plane = &problem.output(0, filter, 0, 0);
      problem.template finish_all<Tile::rows>(
          rows, problem.bias_of(filter), [&](int i) { return sums[i][k]; },
          [&](int i) -> T& { return plane[offsets[i]]; });
    }
  }
};

template <class Tile, class T>
void multiply_in_tiles(Executor exec, const Convolution<T>& problem) {
  using Functor = MultiplyImplicitly<T, Tile>;
  for_each_team<tile_positions, Tile::resident_teams>(
      exec, "karyon::conv2d::multiply_implicitly",
      {product_teams(problem), tile_positions, sizeof(typename Functor::Scratch)},
      Functor{problem, Positions(problem.output)});
}

}  // namespace

template <class T>
void multiply_implicitly(Executor exec, const Convolution<T>& problem) {
  if constexpr (std::is_same_v<T, double> && compiled_matrix_instruction) {
    if (device_limits(exec).matrix_instruction) return multiply_in_tiles<MatrixTile>(exec, problem);
  }
  multiply_in_tiles<PlainTile<T>>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS, multiply_implicitly)

}  // namespace karyon::detail::conv2d_kernels
