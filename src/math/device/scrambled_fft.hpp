// The FFT of a GPU kernel whose spectra never leave it, and so may lie in any order.
//
// A thread holds 8 points. Before the transform they are rank + k threads. Each pass moves three
// more bits of a point's node into the top of the rank, so that the threads of one node are
// neighbours, and soon lie within a warp. They then need no barrier of the whole team.
#pragma once

#include "backend/teams.hpp"
#include "math/roots.hpp"

namespace karyon::detail::math {

/// exp(-i pi (node + 1/4) / 2^level), for a first child. A load costs as much when all lanes want
/// one root, and a constant nothing.
struct TopRoots {
  KOKKOS_FORCEINLINE_FUNCTION ComplexPoint<double> operator()(int level, int node) const {
    if (level == 0) return {0.70710678118654752440, -0.70710678118654752440};
    if (level == 1) return {0.92387953251128675613, -0.38268343236508977173};
    if (node == 0) return {0.98078528040323044913, -0.19509032201612826785};
    return {0.55557023301960222474, -0.83146961230254523708};
  }
};

/// Each run of `threads` threads in a team takes one polynomial. Its roots are those of
/// fill_scrambled_roots().
template <int LogSize>
class ScrambledFft {
 public:
  using Point = ComplexPoint<double>;
  static constexpr int threads = 1 << (LogSize - 3);

  KOKKOS_FUNCTION ScrambledFft(const Team& team, const Point* roots, double* cells)
      : team_(team), ring_{roots}, cells_(cells) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const {
    return team_.team_rank() & (threads - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int group() const {
    return team_.team_rank() >> (LogSize - 3);
  }

  KOKKOS_FORCEINLINE_FUNCTION void forward(Point (&x)[radix]) const {
    KARYON_UNROLL
    for (int level = 0; level < levels_in_passes; level += 3) {
      if (level > 0) exchange(level, x);
      take_pass<Direction::forward>(level, x);
    }
    KARYON_UNROLL
    for (int level = levels_in_passes; level < LogSize; ++level)
      take_level<Direction::forward>(level, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void inverse(Point (&x)[radix]) const {
    KARYON_UNROLL
    for (int level = LogSize - 1; level >= levels_in_passes; --level)
      take_level<Direction::inverse>(level, x);
    KARYON_UNROLL
    for (int level = levels_in_passes - 3; level >= 0; level -= 3) {
      take_pass<Direction::inverse>(level, x);
      if (level > 0) exchange(level, x);
    }
  }

 private:
  static constexpr int levels_in_passes = LogSize / 3 * 3;
  static constexpr int log_warp = 5;

  template <Direction Way>
  KOKKOS_FORCEINLINE_FUNCTION void take_pass(int level, Point (&x)[radix]) const {
    if (level == 0) return transform_levels<Way>(ring_, 3, TopRoots(), x);
    transform_group<Way>(ring_, {level, 3}, rank() >> (LogSize - 3 - level), x);
  }

  /// Transposes the points of 8 threads, above the pass at `level`. The real parts wait in their
  /// writer's cells, and the imaginary ones in their reader's. So each part needs one barrier.
  KOKKOS_FORCEINLINE_FUNCTION void exchange(int level, Point (&x)[radix]) const {
    const int shift = LogSize - 3 - level;
    const int pitch = 32 + (shift < 4 ? 1 << shift : 0);  // gives each lane a bank
    const auto cells_of = [](int thread) {
      return (thread >> log_warp) * scrambled_cells(LogSize, 32) + (thread & 31);
    };
    const auto await_partners = [&] {
      shift + 3 > log_warp ? plain_barrier(team_) : warp_barrier(team_);
    };
    const int thread = team_.team_rank();
    double* const own = cells_ + cells_of(thread);
    double* const others =
        cells_ + cells_of(thread & ~(7 << shift)) + (thread >> shift & 7) * pitch;
    warp_barrier(team_);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) own[k * pitch] = x[k].re;
    await_partners();
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k].re = others[cells_of(k << shift)];
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) others[cells_of(k << shift)] = x[k].im;
    await_partners();
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k].im = own[k * pitch];
  }

  /// For a level that no pass has, two lanes trade half their points: a quarter of the traffic of
  /// an exchange. It then works as the last level of a pass would.
  template <Direction Way>
  KOKKOS_FORCEINLINE_FUNCTION void take_level(int level, Point (&x)[radix]) const {
    constexpr bool down = Way == Direction::forward;
    const int shift = LogSize - 1 - level;
    const Point* const roots = ring_.roots + (1 << level) + (rank() >> shift);
    Point next[radix];
    Point root{};
    warp_barrier(team_);
    KARYON_UNROLL
    for (int k = 0; k < radix / 2; ++k) {
      root = k % 2 == 0 ? roots[k / 2 << (level - 2)] : ring_.sibling(root);
      Point a = x[down ? k : 2 * k];
      Point b = x[down ? k + radix / 2 : 2 * k + 1];
      if constexpr (!down) ring_.join(a, b, root);
      trade(1 << shift, a.re, b.re);
      trade(1 << shift, a.im, b.im);
      if constexpr (down) ring_.split(a, b, root);
      next[down ? 2 * k : k] = a;
      next[down ? 2 * k + 1 : k + radix / 2] = b;
    }
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = next[k];
  }

  /// The lower lane's b changes places with the upper lane's a.
  KOKKOS_FORCEINLINE_FUNCTION void trade(int bit, double& a, double& b) const {
    const bool is_upper = (team_.team_rank() & bit) != 0;
    const double other = from_partner(team_, is_upper ? a : b, bit, cells_);
    a = is_upper ? other : a;
    b = is_upper ? b : other;
  }

  const Team& team_;
  ComplexRing<double> ring_;
  double* cells_;
};

}  // namespace karyon::detail::math
