// The filter gradient on the GPU as a matrix product, terms by places times places by filters. A
// team owns a tile of the filter and a part of the places, which it stages a few at a time.
#include "backend/teams.hpp"
#include "conv2d/device/totals.hpp"
#include "conv2d/gradient.hpp"
#include "conv2d/positions.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct CorrelateByProduct {
  static constexpr int team_size = 128;
  static constexpr int side = gradient_tile_side;
  static constexpr int width = Packet<T>::count;
  static constexpr int places = 8 * width;  // of a stage
  static constexpr int own_terms = 8;
  static constexpr int own_filters = 4;
  static constexpr int term_threads = side / own_terms;
  static constexpr int filter_threads = side / own_filters;

  /// An odd number of packets keeps the banks of neighbouring lines apart.
  using Line = Packet<T>[places / width + 1];
  using Sums = T[own_terms][own_filters];

  struct Term {
    int channel;
    int plane;
    int row;
    int column;
  };

  struct Stage {
    Line cells[side];
    Line outputs[side];
  };

  struct Scratch {
    Stage stages[2];
    Term terms[side];
  };

  struct TeamTile {
    int part;
    int group;
    int first_term;
    int first_filter;
    int terms;
    int filters;
  };

  Gradient<T> problem;
  Positions positions;
  int part_places;
  Divisor term_tiles;
  Divisor filter_tiles;
  Divisor groups;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamTile own = tile_of(team.league_rank());
    const int thread = team.team_rank();
    Scratch& scratch = *team_scratch<Scratch>(team);
    if (thread < own.terms) scratch.terms[thread] = term_of(own.first_term + thread);
    plain_barrier(team);

    const int first = own.part * part_places;
    const int end = smaller(first + part_places, static_cast<int>(positions.size()));
    Sums sums = {};
    T memory[own_terms * own_filters];
    Totals<T, own_terms, own_filters> totals(part_places, memory);
    // The sums lag one stage behind the copies.
    KARYON_NO_UNROLL
    for (int place = first, turn = 0; place < end + places; place += places, turn ^= 1) {
      if (place < end) copy_stage(own, thread, place, end, scratch.terms, scratch.stages[turn]);
      if (place > first) add_stage(thread, scratch.stages[turn ^ 1], sums);
      if (place < end) await_scratch_copies(team);
      totals.count(places, sums);
    }
    totals.add_to(sums);

    KARYON_UNROLL
    for (int i = 0; i < own_terms; ++i) {
      const int line = thread % term_threads + i * term_threads;
      if (line >= own.terms) break;
      const Term term = scratch.terms[line];
      KARYON_UNROLL
      for (int k = 0; k < own_filters; ++k) {
        const int filter = thread / term_threads + k * filter_threads;
        if (filter >= own.filters) break;
        problem.sums(own.part, own.group, own.first_filter + filter, term.channel, term.plane,
                     term.row, term.column) = sums[i][k];
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TeamTile tile_of(int rank) const {
    TeamTile own{};
    own.first_term = term_tiles.pop_digit(rank) * side;
    own.first_filter = filter_tiles.pop_digit(rank) * side;
    own.group = groups.pop_digit(rank);
    own.part = rank;
    own.terms = smaller(static_cast<int>(problem.terms()) - own.first_term, side);
    own.filters = smaller(static_cast<int>(problem.group_filters()) - own.first_filter, side);
    return own;
  }

  /// The channels are innermost, so that a boundary is settled for many lines at once.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Term term_of(int number) const {
    Term term{};
    term.channel = pop_digit(number, static_cast<int>(problem.group_channels()));
    term.column = pop_digit(number, static_cast<int>(problem.columns.taps));
    term.row = pop_digit(number, static_cast<int>(problem.rows.taps));
    term.plane = number;
    return term;
  }

  /// A thread copies one place, for a run of lines. Past the last place, both factors are 0.
  KOKKOS_FORCEINLINE_FUNCTION void copy_stage(const TeamTile& own, unsigned thread, int first,
                                              int end, const Term* terms, Stage& stage) const {
    constexpr int run = side * places / team_size;
    constexpr int pitch = places + width;
    const auto place = static_cast<int>(thread % places);
    const auto first_line = static_cast<int>(thread / places * run);
    const bool exists = first + place < end;
    const Position at = positions[smaller(first + place, end - 1)];

    T* to = reinterpret_cast<T*>(stage.outputs + first_line) + place;
    const Index first_filter = own.group * problem.group_filters() + own.first_filter;
    const T* from = &problem.output(at.n, first_filter, at.z, at.p, at.q);
    copy_run<pitch>(to, exists ? from + first_line * problem.output.stride[1] : nullptr,
                    problem.output.stride[1], smaller(own.filters - first_line, run));

    to = reinterpret_cast<T*>(stage.cells) + place;
    const int last_line = smaller(own.terms, first_line + run);
    KARYON_NO_UNROLL
    for (int line = first_line; line < last_line;) {
      const Term term = terms[line];
      const int channels =
          smaller(static_cast<int>(problem.group_channels()) - term.channel, last_line - line);
      from =
          problem.template cell_under<int>(at, own.group * problem.group_channels() + term.channel,
                                           term.plane, term.row, term.column);
      copy_run<pitch>(to + line * pitch, exists ? from : nullptr, problem.input.stride[1],
                      channels);
      line += channels;
    }
  }

  template <int Pitch>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_run(T* to, const T* from, Index stride, int count) {
    if (from == nullptr) {
      KARYON_NO_UNROLL
      for (int i = 0; i < count; ++i) to[i * Pitch] = 0;
      return;
    }
    KARYON_UNROLL_BY(4)
    for (int i = 0; i < count; ++i) copy_to_scratch<true>(to + i * Pitch, from + i * stride);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_stage(unsigned thread, const Stage& stage,
                                                    Sums& sums) {
    KARYON_UNROLL_BY(2)
    for (int packet = 0; packet < places / width; ++packet) {
      Packet<T> g[own_filters];
      KARYON_UNROLL
      for (int k = 0; k < own_filters; ++k)
        g[k] = stage.outputs[thread / term_threads + k * filter_threads][packet];
      KARYON_UNROLL
      for (int i = 0; i < own_terms; ++i) {
        const Packet<T> x = stage.cells[thread % term_threads + i * term_threads][packet];
        KARYON_UNROLL
        for (int j = 0; j < width * own_filters; ++j) {
          const int k = j % own_filters;
          sums[i][k] += x.value[j / own_filters] * g[k].value[j / own_filters];
        }
      }
    }
  }
};

constexpr int resident_product_teams = 4;

template <class T>
Index tiles_of(const Gradient<T>& problem) {
  return problem.groups() * ceil_div(problem.group_filters(), gradient_tile_side) *
         ceil_div(problem.terms(), gradient_tile_side);
}

}  // namespace

template <class T>
GradientEffort effort_by_product(const Gradient<T>& problem, const DeviceLimits& limits) {
  using Functor = CorrelateByProduct<T>;
  const Index places = Positions(problem.output).size();
  const Index tiles = tiles_of(problem);
  if (!problem.fits_32_bits() || larger(places, problem.sums.size()) >= max_32_bit_extent)
    return {};
  const Index resident = limits.resident_teams(Functor::team_size, resident_product_teams);
  // Whole rounds of teams, and enough of them that the last matters little.
  const Index rounds = tiles > resident / 8 ? 4 : 1;
  return {std::clamp<Index>(rounds * resident / tiles, 1, ceil_div(places, 4 * Functor::places)),
          2.0 * static_cast<double>(tiles * places) * gradient_tile_side * gradient_tile_side};
}

template <class T>
void correlate_by_product(Executor exec, const Gradient<T>& problem) {
  using Functor = CorrelateByProduct<T>;
  const Positions positions(problem.output);
  const auto tiles = [](Index lines) { return digit_of(ceil_div(lines, gradient_tile_side)); };
  const Index part_places = round_up(ceil_div(positions.size(), problem.parts()), Functor::places);
  for_each_team<Functor::team_size, resident_product_teams>(
      exec, "karyon::conv2d::correlate_by_product",
      {tiles_of(problem) * problem.parts(), Functor::team_size, sizeof(typename Functor::Scratch)},
      Functor{problem, positions, static_cast<int>(part_places), tiles(problem.terms()),
              tiles(problem.group_filters()), digit_of(problem.groups())});
}

KARYON_INSTANTIATE(KARYON_REALS, effort_by_product)
KARYON_INSTANTIATE(KARYON_REALS, correlate_by_product)

}  // namespace karyon::detail::conv2d_kernels
