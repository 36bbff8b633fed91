// The products of a fit on a GPU.
#include "backend/teams.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// A team has a tile of the products and a part of the times, which it stages a few at a time.
template <class W>
struct MultiplyLeaders {
  static constexpr int team_size = 64;
  static constexpr int width = Packet<W>::count;
  static constexpr int depth = 8;
  static constexpr int lines = team_leaders + team_columns<W>;
  static constexpr int own_leaders = 4;
  static constexpr int leader_threads = team_leaders / own_leaders;
  static constexpr int column_threads = team_size / leader_threads;
  static constexpr int own_columns = team_columns<W> / column_threads;

  using Cell = Packet<W, 1>;
  using Sums = W[own_leaders][own_columns];
  /// An odd number of packets keeps the banks of neighbouring lines apart.
  using Stage = Packet<W>[lines][depth / width + 1];

  struct Scratch {
    Stage stages[2];
    const Cell* sources[lines];
  };

  Chunk<W> chunk;
  Products<W> products;
  int part_length;
  Divisor column_tiles;
  Divisor leader_tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int part = team.league_rank();
    const int first_column = column_tiles.pop_digit(part) * team_columns<W>;
    const int first_leader = leader_tiles.pop_digit(part) * team_leaders;
    const int thread = team.team_rank();
    Scratch& scratch = *team_scratch<Scratch>(team);
    for (int line = thread; line < lines; line += team_size) {
      const int column = smaller(first_column + line - team_leaders, chunk.column_count - 1);
      scratch.sources[line] = reinterpret_cast<const Cell*>(
          line < team_leaders ? chunk.at(smaller(first_leader + line, chunk.run_count - 1), 0)
                              : chunk.column_at(column, 0));
    }
    plain_barrier(team);

    const int begin = part * part_length;
    const int end = smaller(begin + part_length, chunk.core_length());
    Sums sums = {};
    // The sums lag one stage behind the copies.
    KARYON_NO_UNROLL
    for (int time = begin, turn = 0; time < end + depth; time += depth, turn ^= 1) {
      if (time < end) copy_stage(thread, scratch.sources, time, scratch.stages[turn]);
      if (time > begin) add_stage(thread, scratch.stages[turn ^ 1], sums);
      if (time < end) await_scratch_copies(team);
    }

    KARYON_UNROLL
    for (int k = 0; k < own_leaders * own_columns; ++k) {
      const int leader = first_leader + thread % leader_threads + k / own_columns * leader_threads;
      const int column = first_column + thread / leader_threads + k % own_columns * column_threads;
      if (leader < chunk.run_count && column < chunk.column_count)
        products(part, leader, column) = sums[k / own_columns][k % own_columns];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void copy_stage(unsigned thread, const Cell* const* sources,
                                                     int time, Stage& stage) {
    KARYON_UNROLL
    for (unsigned first = 0; first < lines; first += team_size / depth) {
      const unsigned line = first + thread / depth;
      copy_to_scratch<true>(reinterpret_cast<Cell*>(stage[line]) + thread % depth,
                            sources[line] + (time + thread % depth));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_stage(unsigned thread, const Stage& stage,
                                                    Sums& sums) {
    KARYON_UNROLL_BY(4)
    for (int packet = 0; packet < depth / width; ++packet) {
      Packet<W> a[own_leaders];
      KARYON_UNROLL
      for (int i = 0; i < own_leaders; ++i)
        a[i] = stage[thread % leader_threads + i * leader_threads][packet];
      KARYON_UNROLL
      for (int j = 0; j < own_columns; ++j) {
        const Packet<W> b =
            stage[team_leaders + thread / leader_threads + j * column_threads][packet];
        KARYON_UNROLL
        for (int k = 0; k < width * own_leaders; ++k) {
          W& sum = sums[k % own_leaders][j];
          sum = add_conjugate_product(sum, a[k % own_leaders].value[k / own_leaders],
                                      b.value[k / own_leaders]);
        }
      }
    }
  }
};

template <class W>
KOKKOS_FORCEINLINE_FUNCTION W read_whole(const double* cell) {
  const Packet<W, 1> packet = *reinterpret_cast<const Packet<W, 1>*>(cell);
  return packet.value[0];
}

template <class W>
struct SubtractModel {
  Chunk<W> chunk;
  const W* model;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto time = static_cast<int>(thread);
    double* const y = chunk.at(chunk.run_count - 1, time);
    W sum = read_whole<W>(y);
    const double* c = reinterpret_cast<const double*>(model);
    for (int run = 0; run < chunk.run_count - 1; ++run) {
      const double* x = chunk.at(run, time);
      KARYON_UNROLL_BY(4)
      for (int left = chunk.runs[run].count; left > 0; --left, x -= chunk.parts, c += chunk.parts)
        sum = add_product(sum, -read_whole<W>(c), read_whole<W>(x));
    }
    chunk.write(y, sum);
  }
};

/// Neighbouring threads take neighbouring columns, whose samples lie side by side.
template <class W>
struct MultiplyResidual {
  Chunk<W> chunk;
  Products<W> products;
  int part_length;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    auto part = static_cast<int>(thread);
    const int column = pop_digit(part, chunk.column_count);
    const int begin = part * part_length;
    const double* residual = chunk.at(chunk.run_count - 1, begin);
    const double* x = chunk.column_at(column, begin);
    W sum = {};
    KARYON_UNROLL_BY(8)
    for (int left = smaller(chunk.length - begin, part_length); left > 0;
         --left, residual += chunk.parts, x += chunk.parts)
      sum = add_conjugate_product(sum, read_whole<W>(residual), read_whole<W>(x));
    products(part, 0, column) = sum;
  }
};

}  // namespace

template <class W>
void multiply_leaders_on_device(Executor exec, const Chunk<W>& chunk, const Products<W>& products) {
  using Functor = MultiplyLeaders<W>;
  const auto parts = static_cast<int>(products.extent[0]);
  const int across = ceil_div(chunk.column_count, team_columns<W>);
  const int down = ceil_div(chunk.run_count, team_leaders);
  for_each_team<Functor::team_size, resident_leader_teams>(
      exec, "karyon::volterra::multiply_leaders",
      {Index{parts} * across * down, Functor::team_size, sizeof(typename Functor::Scratch)},
      Functor{chunk, products, round_up(ceil_div(chunk.core_length(), parts), Functor::depth),
              Divisor(across), Divisor(down)});
}

template <class W>
void multiply_residual_on_device(Executor exec, const Chunk<W>& chunk, const W* model,
                                 const Products<W>& products) {
  for_each_device_index(exec, "karyon::volterra::subtract_model", chunk.length,
                        SubtractModel<W>{chunk, model});
  const int part_length = ceil_div(chunk.length, static_cast<int>(products.extent[0]));
  for_each_device_index(exec, "karyon::volterra::multiply_residual", products.size(),
                        MultiplyResidual<W>{chunk, products, part_length});
}

KARYON_INSTANTIATE(KARYON_DOUBLES, multiply_leaders_on_device)
KARYON_INSTANTIATE(KARYON_DOUBLES, multiply_residual_on_device)

}  // namespace karyon::detail::volterra_kernels
