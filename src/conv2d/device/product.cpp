// The GPU convolution as a matrix product, positions by terms times terms by filters, whose left
// factor exists only in scratch, a few terms at a time.
#include "conv2d/device/product_tiles.hpp"
#include "conv2d/device/totals.hpp"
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
        planes_(&problem.input(at.n, group * problem.group_channels(), 0, 0, 0)),
        z_(static_cast<int>(at.z)),
        p_(static_cast<int>(at.p)),
        q_(static_cast<int>(at.q)) {}

  /// Starts to copy the next terms to scratch. Past the last, they are 0.
  template <class Tile, bool ChannelsLast>
  KOKKOS_FORCEINLINE_FUNCTION void copy_next(int thread, typename Tile::Stage& stage) {
    constexpr int count = Tile::depth;
    constexpr int pitch = Tile::term_pitch;
    T* to = stage.patch(thread);
    KARYON_NO_UNROLL
    for (int left = count; left > 0;) {
      if (channels_left_ == 0) enter_next_tap();
      const int run = smaller(left, channels_left_);
      if (run == count && ChannelsLast) {
        copy_runs_to_scratch<count>(
            thread, cell_, problem_.input.stride[1], constant_,
            [&](int owner, int i) { return stage.patch(owner) + i * pitch; });
        if (cell_ != nullptr) cell_ += count * problem_.input.stride[1];
      } else if (run == count) {
        copy_channels<count, pitch>(to);
      } else {
        KARYON_NO_UNROLL
        for (int i = 0; i < run; ++i, to += pitch) copy_channels<1, pitch>(to);
      }
      channels_left_ -= run;
      left -= run;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_ended_a_tap() const {
    return channels_left_ == 0;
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
    cell_ = constant ? nullptr : row_ + w * problem_.input.stride[4];
    channels_left_ = static_cast<int>(problem_.group_channels());
    if (++s_ == static_cast<int>(problem_.columns.taps)) s_ = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void enter_next_row() {
    const bool exists = t_ < static_cast<int>(problem_.planes.taps);
    row_ = nullptr;
    constant_ = exists ? problem_.fill : 0;
    if (!exists) return;
    const int d = problem_.planes.source(problem_.planes.position(z_, t_));
    const int h = problem_.rows.source(problem_.rows.position(p_, r_));
    if (smaller(d, h) != ImageAxis::constant_cell)
      row_ = planes_ + d * problem_.input.stride[2] + h * problem_.input.stride[3];
    if (++r_ < static_cast<int>(problem_.rows.taps)) return;
    r_ = 0;
    ++t_;
  }

  const Convolution<T>& problem_;
  const T* planes_;
  int z_;
  int p_;
  int q_;
  const T* row_ = nullptr;
  const T* cell_ = nullptr;
  T constant_ = 0;
  int channels_left_ = 0;
  int t_ = 0;
  int r_ = 0;
  int s_ = 0;
};

template <class Tile>
struct ProductScratch {
  typename Tile::Stage stages[2];
  Index output_offsets[tile_positions];
  int all_finite;
};

template <class T, class FirstTile, bool ChannelsLast>
struct MultiplyImplicitly {
  Convolution<T> problem;
  Positions positions;
  Index weight_gap;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    [[maybe_unused]] const bool written = multiply<FirstTile>(team);
    if constexpr (std::is_same_v<FirstTile, SplitTile>) {
      if (written) return;
      plain_barrier(team);
      static_cast<void>(multiply<PlainTile<T>>(team));
    }
  }

  /// Whether its sums were fit to be written.
  template <class Tile>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool multiply(const Team& team) const {
    using Scratch = ProductScratch<Tile>;
    int rank = team.league_rank();
    const int first_filter =
        pop_digit(rank, ceil_div(static_cast<int>(problem.group_filters), product_pack)) *
        product_pack;
    const int group = pop_digit(rank, static_cast<int>(problem.groups()));
    const Index first = Index{rank} * tile_positions;
    const int thread = team.team_rank();
    const Tile tile(thread);
    Scratch& scratch = *team_scratch<Scratch>(team);

    const Position at = positions[smaller(first + thread, positions.size() - 1)];
    scratch.output_offsets[thread] =
        &problem.output(at.n, 0, at.z, at.p, at.q) - problem.output.data;
    if (thread == 0) scratch.all_finite = 1;
    PatchReader<T> reader(problem, group, at);
    typename Tile::Stager weights(thread, TileWeights<T>(problem, group, first_filter));

    // The sums lag one stage behind the copies.
    T sums[Tile::rows][Tile::columns] = {};
    const auto terms = static_cast<int>(problem.terms());
    T memory[Tile::rows * Tile::columns];
    Totals<T, Tile::rows, Tile::columns> totals(terms, memory);
    KARYON_NO_UNROLL
    for (int term = 0, turn = 0; term < terms + Tile::depth; term += Tile::depth, turn ^= 1) {
      if (term < terms) {
        weights.copy_next(scratch.stages[turn].weights, terms - term);
        reader.template copy_next<Tile, ChannelsLast>(thread, scratch.stages[turn]);
        if (reader.has_ended_a_tap()) weights.skip(weight_gap);
      }
      if (term > 0) tile.add(scratch.stages[turn ^ 1], sums);
      if (term < terms) await_scratch_copies(team);
      totals.count(Tile::depth, sums);
    }
    totals.add_to(sums);
    if constexpr (std::is_same_v<Tile, SplitTile>) {
      T zero = 0;
      KARYON_UNROLL
      for (int i = 0; i < Tile::rows * Tile::columns; ++i)
        zero += 0 * sums[i / Tile::columns][i % Tile::columns];
      if (zero != 0) scratch_min(&scratch.all_finite, 0);
      plain_barrier(team);
      if (scratch.all_finite == 0) return false;
    }

    const auto stored = static_cast<int>(smaller<Index>(positions.size() - first, tile_positions));
    const int rows = ceil_div(stored - tile.position(0), position_step);
    Index offsets[Tile::rows];
    KARYON_UNROLL
    for (int i = 0; i < Tile::rows; ++i) offsets[i] = scratch.output_offsets[tile.position(i)];
    KARYON_UNROLL
    for (int k = 0; k < Tile::columns; ++k) {
      const int in_group = first_filter + tile.filter(k);
      if (in_group >= problem.group_filters) break;
      const Index filter = group * problem.group_filters + in_group;
      T* const plane = &problem.output(0, filter, 0, 0, 0);
      problem.template finish_all<Tile::rows>(
          rows, problem.bias_of(filter), [&](int i) { return sums[i][k]; },
          [&](int i) -> T& { return plane[offsets[i]]; });
    }
    return true;
  }
};

template <class Tile, class T>
void multiply_in_tiles(Executor exec, const Convolution<T>& problem) {
  static_assert(max_product_depth % Tile::depth == 0);
  static_assert(sizeof(ProductScratch<SplitTile>) >= sizeof(ProductScratch<PlainTile<float>>));
  with_constant<0, 1>(channels_last(problem.input) ? 1 : 0, [&](auto is_last) {
    for_each_team<tile_positions, Tile::resident_teams>(
        exec, "karyon::conv2d::multiply_implicitly",
        {product_teams(problem), tile_positions, sizeof(ProductScratch<Tile>)},
        MultiplyImplicitly<T, Tile, is_last() == 1>{problem, Positions(problem.output),
                                                    weight_gap(problem)});
  });
}

}  // namespace

template <class T>
void multiply_implicitly(Executor exec, const Convolution<T>& problem) {
  if constexpr (std::is_same_v<T, double> && compiled_matrix_instruction) {
    if (device_limits(exec).matrix_instruction) return multiply_in_tiles<MatrixTile>(exec, problem);
  }
  if constexpr (std::is_same_v<T, float> && compiled_matrix_instruction) {
    if (device_limits(exec).matrix_instruction && problem.terms() >= SplitTile::min_terms)
      return multiply_in_tiles<SplitTile>(exec, problem);
  }
  multiply_in_tiles<PlainTile<T>>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS, multiply_implicitly)

}  // namespace karyon::detail::conv2d_kernels
