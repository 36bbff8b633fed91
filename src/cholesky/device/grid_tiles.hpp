// How a team is made of several grids of threads, each with one matrix.
#pragma once

#include "cholesky/device/grid.hpp"
#include "cholesky/device/staging.hpp"

namespace karyon::detail::cholesky_kernels {

/// One thread's matrix of the tile, and its place in that matrix's grid.
struct ThreadPlace {
  int m;
  GridPlace place;
};

template <class T>
struct GridTiles {
  Problem<T> problem;
  int side;
  /// Neighbouring threads take neighbouring matrices, for Views that they reach in SOA.
  bool matrix_fastest;
  Tiling tiling;
  LaunchShape launch_shape;

  /// `resident` threads fit a multiprocessor, and each matrix takes `matrix_bytes`.
  GridTiles(const DeviceLimits& limits, const Problem<T>& given, int grid_side, int resident,
            std::size_t matrix_bytes)
      : problem(given),
        side(grid_side),
        matrix_fastest(interleaved(given.a) ||
                       (given.gives_matrices() && interleaved(given.result))),
        tiling(given,
               best_tile_size(smaller<int>(limits.team_scratch_bytes / matrix_bytes,
                                           smaller(resident / 2, 256) / (side * side)),
                              limits.lanes),
               Tiling::Order::spread),
        launch_shape{tiling.teams(), tile_size() * side * side, tile_size() * matrix_bytes} {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int tile_size() const { return tiling.tile_size(); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ThreadPlace place_of(const Team& team) const {
    unsigned rank = team.team_rank();
    // Scratch serves a message to a square of 2 x 2 neighbouring threads in half the time.
    const unsigned square = side % 2 == 0 && !matrix_fastest ? 2 : 1;
    int m = matrix_fastest ? pop_digit(rank, tile_size()) : 0;
    int q = pop_digit(rank, square);
    int p = pop_digit(rank, square);
    q += square * pop_digit(rank, side / square);
    p += square * pop_digit(rank, side / square);
    m += rank;
    return {m, {side, p, q, matrix_fastest ? m : m * side, matrix_fastest ? tile_size() : 1}};
  }

 private:
  /// Among the sizes that keep tiles on sectors in SOA, and else on packets: one that nearly fills
  /// its warps. SOA wants it large, for long runs of memory; otherwise small teams wait less.
  [[nodiscard]] int best_tile_size(int most, int lanes) const {
    int step = matrix_fastest             ? sector_bytes / sizeof(T)
               : problem.order() % 2 == 0 ? 1
                                          : Packet<T>::count;
    if (step > most) step = 1;
    const auto filling = [&](int size) {
      return 1.0 * size * side * side / round_up(size * side * side, lanes);
    };
    int best = step;
    for (int size = step; size <= most; size += step) {
      if (filling(size) > filling(best) + (matrix_fastest ? -0.1 : 0.05)) best = size;
    }
    return best;
  }
};

/// Calls `function` with the number of blocks and whether the batch is plain, as constants. One
/// that is not has an order up to max_irregular_grid_order. More blocks need fewer threads and so
/// fewer messages; fewer do less padding. In AOS, an even side is worth one more row of threads.
template <class T, class Function>
void with_blocks(const Problem<T>& problem, const Function& function) {
  constexpr int few = is_complex<T> ? 4 : 6;
  constexpr int many = 8;
  const int n = problem.order();
  if (!problem.plain()) return function(std::integral_constant<int, few>{}, std::false_type{});
  const int side = ceil_div(n, many);
  const int widest = is_complex<T> ? 16 : interleaved(problem.a) ? side : side + side % 2;
  if (ceil_div(n, few) <= widest)
    return function(std::integral_constant<int, few>{}, std::true_type{});
  function(std::integral_constant<int, many>{}, std::true_type{});
}

/// The threads that fit a multiprocessor, in whole teams of 128, if each holds `values` numbers.
template <class T>
constexpr int threads_holding(int values) {
  constexpr int for_addresses = 24;
  return larger<int>(512 / (values * sizeof(T) / 4 + for_addresses), 2) * 128;
}

}  // namespace karyon::detail::cholesky_kernels
