// Transforms by a GPU team: each thread holds 8 points, and trades them through scratch between
// passes. Before and after a transform, a thread holds the points rank + k threads of its
// polynomial, in natural order. A team takes several short ones.
#pragma once

#include <bit>

#include "backend/teams.hpp"
#include "math/transform.hpp"

namespace karyon::detail::math {

/// The LogSize of a kernel that learns the size when it runs.
inline constexpr int any_size = 0;

/// So many threads on a multiprocessor leave each enough registers for a transform alone.
template <class Point>
inline constexpr int transform_threads = sizeof(Point) == 16 ? 768 : 1024;

/// Calls `function` with a LogSize. From N = 256 on, every offset in a transform is constant.
template <class Point, class Function>
void with_log_size(int log_size, const Function& function) {
  constexpr int least = log_block_size<Point> - 4;
  if (log_size < least) return function(std::integral_constant<int, any_size>());
  with_constant<least, max_team_log_size>(log_size, function);
}

/// The team holds 2^LogPoints points. The fewer warps wait at each barrier, the better.
/// Neighbouring threads share a polynomial, or if `Interleaved` have one each.
template <class Point, int LogSize, int LogPoints = larger(LogSize, 9), bool Interleaved = false>
class TeamTransform {
  /// Complex points that would overflow scratch pass through it one part at a time.
  static constexpr bool in_parts = LogPoints > log_block_size<Point>;
  using Cell = std::conditional_t<in_parts, double, Point>;

 public:
  static constexpr int team_size = (1 << LogPoints) / radix;
  static constexpr std::size_t scratch_bytes = sizeof(Cell) * (radix + 1) * team_size;

  /// The polynomials that a team takes at once.
  KOKKOS_FORCEINLINE_FUNCTION static int items(int log_size) {
    return 1 << (LogPoints - (LogSize == any_size ? log_size : LogSize));
  }

  static LaunchShape launch_shape(int log_size, Index polynomials) {
    return {ceil_div(polynomials, items(log_size)), team_size, scratch_bytes};
  }

  KOKKOS_FUNCTION TeamTransform(const Team& team, int log_size)
      : team_(team), scratch_(team_scratch<Cell>(team)), any_log_size_(log_size) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int log_size() const {
    return LogSize == any_size ? any_log_size_ : LogSize;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int threads() const { return 1 << (log_size() - 3); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const {
    return Interleaved ? team_.team_rank() >> (LogPoints - log_size())
                       : team_.team_rank() & (threads() - 1);
  }

  /// The team's first polynomial in a round of the league.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index first_item(Index round) const {
    return (round * team_.league_size() + team_.league_rank()) * items(log_size());
  }

  /// This thread's. It may be past the last.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index item(Index round = 0) const {
    return first_item(round) + place();
  }

  /// The sums over the team. Scratch must be free: a transform needs a barrier before this.
  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Packet<double, Count> sum(
      Packet<double, Count> part) const {
    return team_sum<team_size>(team_, part, reinterpret_cast<Packet<double, Count>*>(scratch_));
  }

  template <Direction Way, class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Ring& ring, Point (&x)[radix]) const {
    if constexpr (Way == Direction::inverse) reverse_group(x);
    const int passes = Pass::count(log_size());
    KARYON_UNROLL
    for (int step = 0; step < passes; ++step) {
      const Pass pass = Pass::at<Way>(log_size(), step);
      if (Way == Direction::inverse && step > 0) exchange<Way>(pass, x);
      transform_group<Way>(ring, pass, pass.node(rank()), x);
      if (Way == Direction::forward && step + 1 < passes) exchange<Way>(pass, x);
    }
    if constexpr (Way == Direction::forward) reverse_group(x);
  }

  /// Between the natural order of a spectrum and its bit-reversed one.
  KOKKOS_FORCEINLINE_FUNCTION void reverse_bits(Point (&x)[radix]) const {
    // Neighbouring threads write far apart, so the top bits choose the padding.
    const int log_period = larger(log_size() - 5, 3);
    const auto cell = [&](int point) -> Cell& {
      const int index = (place() << log_size()) + point;
      return scratch_[index + (index >> log_period)];
    };
    const int first = radix * reversed_bits(rank(), log_size() - 3);
    for_each_part(x, [&](const auto& held) {
      plain_barrier(team_);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) cell(first + reversed(k)) = held(k);
      plain_barrier(team_);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) held(k) = cell(rank() + k * threads());
    });
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int place() const {
    if constexpr (Interleaved) return team_.team_rank() & (items(log_size()) - 1);
    return LogSize == LogPoints ? 0 : team_.team_rank() >> (log_size() - 3);
  }

  /// Calls body(held), where held(k) is the part of a point that goes through scratch.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_part(Point (&x)[radix], const Body& body) {
    if constexpr (in_parts) {
      body([&](int k) -> Cell& { return x[k].re; });
      body([&](int k) -> Cell& { return x[k].im; });
    } else {
      body([&](int k) -> Cell& { return x[k]; });
    }
  }

  /// Between a thread's places below `pass` and those above the next.
  template <Direction Way>
  KOKKOS_FORCEINLINE_FUNCTION void exchange(Pass pass, Point (&x)[radix]) const {
    for_each_part(x, [&](const auto& held) { exchange_cells<Way>(pass, held); });
  }

  template <Direction Way, class Held>
  KOKKOS_FORCEINLINE_FUNCTION void exchange_cells(Pass pass, const Held& held) const {
    // Interleaved polynomials lie in scratch as the nodes of one long polynomial would.
    if (Interleaved) pass.level += LogPoints - log_size();
    const int log_span = Interleaved ? LogPoints : log_size();
    const int group = team_.team_rank() & ((1 << (log_span - 3)) - 1);
    const int first = Interleaved ? 0 : place() << log_span;
    // Below a pass, neighbouring threads have short runs of points, far apart. Padding of one run
    // moves each to banks of its own. The slot of a sum of unlike bits is the sum of their slots.
    constexpr int log_banks = sizeof(Cell) == 16 ? 3 : sizeof(Cell) == 8 ? 4 : 5;
    const int log_period = pass.level < log_banks ? larger(pass.level + 3, log_banks) : 30;
    const auto slot = [&](int point) { return point + (point >> log_period << pass.level); };
    Cell* const below = scratch_ + slot(first + pass.first_below(group));
    Cell* const above = scratch_ + slot(first + group);
    const auto cell = [&](bool is_below, int k) -> Cell& {
      return is_below ? below[slot(pass.offset_below(k, log_span))]
                      : above[slot(k << (log_span - 3))];
    };
    plain_barrier(team_);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) cell(Way == Direction::forward, k) = held(k);
    plain_barrier(team_);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) held(k) = cell(Way == Direction::inverse, k);
  }

  const Team& team_;
  Cell* scratch_;
  int any_log_size_;
};

}  // namespace karyon::detail::math
