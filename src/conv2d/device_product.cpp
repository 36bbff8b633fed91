// The GPU convolution as a matrix product, positions by terms times terms by filters, whose left
// factor exists only in scratch, a few terms at a time.
#include <limits>

#include "conv2d/algorithms.hpp"
#include "conv2d/positions.hpp"
#include "support/teams.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// The terms of one position, tap by tap with the channels innermost, so that the boundary is
/// settled once for each tap.
template <class T>
class PatchReader {
 public:
  KOKKOS_FORCEINLINE_FUNCTION PatchReader(const Convolution<T>& problem, Index group, Position at)
      : problem_(problem), group_(group), at_(at) {}

  /// Starts to copy the next term to scratch. Past the last, that is 0.
  KOKKOS_FORCEINLINE_FUNCTION void copy_next(T* to) {
    if (channels_left_-- == 0) enter_next_tap();
    if (cell_ == nullptr) {
      *to = constant_;
    } else {
      copy_to_scratch<true>(to, cell_);
      cell_ += problem_.input.stride[1];
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void enter_next_tap() {
    const bool exists = r_ < problem_.rows.taps;
    cell_ = exists ? problem_.first_channel_cell(at_.n, group_, at_.p, at_.q, r_, s_) : nullptr;
    constant_ = exists ? problem_.fill : 0;
    channels_left_ = static_cast<int>(problem_.group_channels()) - 1;
    if (++s_ == problem_.columns.taps) {
      s_ = 0;
      ++r_;
    }
  }

  const Convolution<T>& problem_;
  Index group_;
  Position at_;
  const T* cell_ = nullptr;
  T constant_ = 0;
  int channels_left_ = 0;
  int r_ = 0;
  int s_ = 0;
};

template <class T>
struct MultiplyImplicitly {
  /// A thread has 8 x 8 sums, and so 64 multiply-adds for the 16 numbers that it reads.
  static constexpr int side = 8;
  static constexpr int threads_down = 16;
  static constexpr int height = threads_down * side;
  static constexpr int team_size = height;
  static constexpr int depth = 64 / sizeof(T);
  static constexpr int count = Packet<T>::count;
  static_assert(team_size / threads_down * side == product_pack);

  struct Stage {
    Packet<T> patches[depth][height / count];
    Packet<T> weights[depth * product_pack / count];
  };

  struct Scratch {
    Stage stages[2];
    Index output_offsets[height];
  };

  Convolution<T> problem;
  Positions positions;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto rank = static_cast<unsigned>(team.league_rank());
    const Index pack = pop_digit(rank, static_cast<unsigned>(problem.packs()));
    const Index group = pop_digit(rank, static_cast<unsigned>(problem.groups()));
    const Index first = Index{rank} * height;
    const int thread = team.team_rank();
    const int row = thread % threads_down;
    const int column = thread / threads_down;
    Scratch& scratch = *team_scratch<Scratch>(team);

    const Position at = positions[smaller(first + thread, positions.size() - 1)];
    scratch.output_offsets[thread] = &problem.output(at.n, 0, at.p, at.q) - problem.output.data;
    PatchReader<T> reader(problem, group, at);
    const auto* weights =
        reinterpret_cast<const Packet<T>*>(&problem.weights(group, pack, 0, 0, 0, 0));
    const auto start_staging = [&](Stage& stage, int terms_left) {
      constexpr int packets = depth * product_pack / count;
      KARYON_UNROLL
      for (int turn = 0; turn < packets / team_size; ++turn) {
        const int place = turn * team_size + thread;
        if (place / (product_pack / count) < terms_left) {
          copy_to_scratch<false>(stage.weights + place, weights + place);
        } else {
          stage.weights[place] = {};
        }
      }
      weights += packets;
      // A thread's positions are threads_down apart, so that neighbours write side by side.
      KARYON_NO_UNROLL
      for (int term = 0; term < depth; ++term)
        reader.copy_next(
            &stage.patches[term][column / count * threads_down + row].value[column % count]);
    };

    T sums[side][side] = {};
    const auto terms = static_cast<int>(problem.terms());
    start_staging(scratch.stages[0], terms);
    KARYON_NO_UNROLL
    for (int left = terms, turn = 0; left > 0; left -= depth, turn ^= 1) {
      await_scratch_copies(team);
      if (left > depth) start_staging(scratch.stages[turn ^ 1], left - depth);
      add_stage(scratch.stages[turn], row, column, sums);
    }

    const int rows = static_cast<int>(smaller<Index>(positions.size() - first, height));
    KARYON_UNROLL
    for (int k = 0; k < side; ++k) {
      const Index in_group = pack * product_pack + column * side + k;
      if (in_group >= problem.group_filters) break;
      const Index filter = group * problem.group_filters + in_group;
      const T bias = problem.bias[filter];
      T* const plane = &problem.output(0, filter, 0, 0);
      KARYON_UNROLL
      for (int i = 0; i < side; ++i) {
        if (const int place = i * threads_down + row; place < rows)
          problem.finish(sums[i][k] + bias, plane[scratch.output_offsets[place]]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_stage(const Stage& stage, int row, int column,
                                                    T (&sums)[side][side]) {
    KARYON_UNROLL
    for (int term = 0; term < depth; ++term) {
      Packet<T> x[side / count];
      Packet<T> w[side / count];
      KARYON_UNROLL
      for (int part = 0; part < side / count; ++part) {
        x[part] = stage.patches[term][part * threads_down + row];
        w[part] = stage.weights[(term * product_pack + column * side) / count + part];
      }
      KARYON_UNROLL
      for (int i = 0; i < side; ++i) {
        KARYON_UNROLL
        for (int k = 0; k < side; ++k)
          sums[i][k] += x[i / count].value[i % count] * w[k / count].value[k % count];
      }
    }
  }
};

}  // namespace

template <class T>
bool multiply_implicitly(Executor exec, const Convolution<T>& problem) {
  using Kernel = MultiplyImplicitly<T>;
  const Positions positions(problem.output);
  const Index teams =
      ceil_div(positions.size(), Kernel::height) * problem.groups() * problem.packs();
  if (larger(teams, problem.terms()) > std::numeric_limits<int>::max()) return false;
  for_each_team<Kernel::team_size, sizeof(T) == 4 ? 4 : 2>(
      exec, "karyon::conv2d::multiply_implicitly",
      {teams, Kernel::team_size, sizeof(typename Kernel::Scratch)}, Kernel{problem, positions});
  return true;
}

template bool multiply_implicitly(Executor, const Convolution<float>&);
template bool multiply_implicitly(Executor, const Convolution<double>&);

}  // namespace karyon::detail::conv2d_kernels
