// The GPU kernels for many products of a few blocks, modulo narrow primes. A team holds operands
// whole in its registers, and takes their blocks through scratch in turn. What must wait lies in
// the team's own part of the workspace, where a thread reads only what it wrote.
#pragma once

#include "polynomial/device/long_kernels.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

/// Two polynomials in step, which share each root and each barrier.
template <class Ring>
struct PairRing {
  using Point = Packet<typename Ring::Point, 2>;

  Ring each;
  const typename Ring::Root* roots = each.roots;

  KARYON_INLINE void split(Point& a, Point& b, const typename Ring::Root& root) const {
    each.split(a.value[0], b.value[0], root);
    each.split(a.value[1], b.value[1], root);
  }
};

/// A thread's part of the polynomials that its team holds.
template <class Scheme, int TopLevels>
struct WholeRows {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Input = Polynomials<const Word>;

  static constexpr int log_block = log_block_size<Point>;
  static constexpr int log_size = log_block + TopLevels;
  static constexpr int blocks = 1 << TopLevels;
  static constexpr int team_size = TeamBlock<Point>::step;

  KOKKOS_FORCEINLINE_FUNCTION static ThreadRow<const Word, 1> row_of(const Team& team,
                                                                     const Input& rows, Index item,
                                                                     int term, int block) {
    return {rows, item, term, (block << log_block) + team.team_rank(), team_size};
  }

  KOKKOS_FORCEINLINE_FUNCTION static double norm_of(const Team& team, const Scheme& scheme,
                                                    const Input& rows, Index item, int term) {
    double norm = 0;
    KARYON_UNROLL
    for (int block = 0; block < blocks; ++block)
      norm += row_of(team, rows, item, term, block).norm(scheme);
    return norm;
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static Packet<double, Count> sum(const Team& team,
                                                               Packet<double, Count> norms) {
    plain_barrier(team);
    return TeamTransform<Point, log_block>(team, log_block).sum(norms);
  }

  /// From `products` at the tops of their blocks.
  KOKKOS_FORCEINLINE_FUNCTION static void join(const Team& team, const Scheme& scheme,
                                               Schedule schedule, const Point* products,
                                               const Polynomials<Word>& results, Index item,
                                               int row) {
    KARYON_NO_UNROLL
    for (int thread = team.team_rank(); thread < blocks / 2 * team_size; thread += team_size) {
      join_blocks(scheme, schedule, TopGroup<Point, 2 * radix>(log_size, thread), products, results,
                  item, row);
    }
  }
};

template <class Scheme, int TopLevels>
struct MultiplyWhole {
  using Whole = WholeRows<Scheme, TopLevels>;
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Ring = decltype(std::declval<Scheme>().ring(0));
  using Pair = typename PairRing<Ring>::Point;

  static constexpr const char* label = "karyon::polynomial::multiply_whole";
  static constexpr int resident_teams = TopLevels == 1 ? 2 : 1;
  using Transform = TeamTransform<Pair, Whole::log_block>;

  Scheme any_prime;
  Polynomials<const Word> left;
  Polynomials<const Word> right;
  Polynomials<Word> product;
  Residues<Scheme> kept;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Point* const own = &kept(team.league_rank(), 0, 0, 0);
    for (Index item = team.league_rank(); item < product.extent[0]; item += team.league_size()) {
      const auto& scheme = any_prime.of_prime(product.turns.prime_of(item));
      const Schedule schedule = schedule_of(team, scheme, item);
      KARYON_NO_UNROLL
      for (int prime = 0; prime < schedule.pieces_of_a; ++prime) {
        Pair x[Whole::blocks][radix];
        read(team, scheme, item, {prime, schedule.pieces_of_a}, x);
        multiply(team, scheme.ring(prime), x, own + (prime << Whole::log_size));
      }
      Whole::join(team, scheme, schedule, own, product, item, 0);
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Schedule schedule_of(const Team& team,
                                                                 const Scheme& scheme,
                                                                 Index item) const {
    if (scheme.max_pieces() == 1) return {1, 1};
    const auto norms =
        Whole::sum(team, Packet<double, 2>{Whole::norm_of(team, scheme, left, item, 0),
                                           Whole::norm_of(team, scheme, right, item, 0)});
    return scheme.schedule({norms.value[0], norms.value[1]});
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const Team& team, const Scheme& scheme, Index item,
                                        Piece piece, Pair (&x)[Whole::blocks][radix]) const {
    KARYON_UNROLL
    for (int block = 0; block < Whole::blocks; ++block) {
      Point a[radix];
      Point b[radix];
      Whole::row_of(team, left, item, 0, block).read(scheme, piece, a);
      Whole::row_of(team, right, item, 0, block).read(scheme, piece, b);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[block][k] = {{a[k], b[k]}};
    }
  }

  /// Leaves the product at the tops of its blocks.
  KOKKOS_FORCEINLINE_FUNCTION static void multiply(const Team& team, const Ring& ring,
                                                   Pair (&x)[Whole::blocks][radix], Point* points) {
    transform_across_blocks<Direction::forward>(PairRing<Ring>{ring}, x);
    in_turn(x, [&](int number, Pair(&pairs)[radix]) {
      const TeamBlock<Point> block(team, Whole::log_size, number);
      block.template transform<Direction::forward>(PairRing<Ring>{ring}, pairs);
      Point products[radix];
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k)
        products[k] = ring.multiply(pairs[k].value[0], pairs[k].value[1]);
      block.template transform<Direction::inverse>(ring, products);
      block.store(products, points);
    });
  }
};

template <class Scheme, int TopLevels>
struct ApplyWhole {
  using Whole = WholeRows<Scheme, TopLevels>;
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;

  static constexpr const char* label = "karyon::polynomial::apply_whole";
  static constexpr int resident_teams = 2;
  using Transform = TeamTransform<Point, Whole::log_block>;

  Scheme any_prime;
  PreparedMatrix<const std::byte> matrix;  ///< (row, column, prime, point)
  Polynomials<const Word> vectors;
  Polynomials<Word> products;
  Residues<Scheme> spectra;
  Residues<Scheme> kept;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Point* const own = &kept(team.league_rank(), 0, 0, 0);
    for (Index item = team.league_rank(); item < products.extent[0]; item += team.league_size()) {
      const int own_prime = products.turns.prime_of(item);
      const auto& scheme = any_prime.of_prime(own_prime);
      const Schedule schedule = schedule_of(team, scheme, item);
      for (int column = 0; column < matrix.columns; ++column) {
        KARYON_NO_UNROLL
        for (int prime = 0; prime < schedule.pieces_of_a; ++prime)
          transform(team, scheme, item, column, {prime, schedule.pieces_of_a});
      }
      for (int row = 0; row < matrix.rows; ++row) {
        KARYON_NO_UNROLL
        for (int prime = 0; prime < schedule.pieces_of_a; ++prime)
          sum_row(team, scheme, own_prime * matrix.rows + row, prime, own);
        Whole::join(team, scheme, schedule, own, products, item, row);
      }
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Schedule schedule_of(const Team& team,
                                                                 const Scheme& scheme,
                                                                 Index item) const {
    if (scheme.max_pieces() == 1) return {1, 1};
    Packet<double, 1> norm{};
    for (int column = 0; column < matrix.columns; ++column)
      norm.value[0] += Whole::norm_of(team, scheme, vectors, item, column);
    return scheme.schedule({Whole::sum(team, norm).value[0], *matrix.norm()});
  }

  KOKKOS_FORCEINLINE_FUNCTION void transform(const Team& team, const Scheme& scheme, Index item,
                                             int column, Piece piece) const {
    const auto ring = scheme.ring(piece.index);
    Point x[Whole::blocks][radix];
    KARYON_UNROLL
    for (int block = 0; block < Whole::blocks; ++block)
      Whole::row_of(team, vectors, item, column, block).read(scheme, piece, x[block]);
    transform_across_blocks<Direction::forward>(ring, x);
    in_turn(x, [&](int number, Point(&points)[radix]) {
      const TeamBlock<Point> block(team, Whole::log_size, number);
      block.template transform<Direction::forward>(ring, points);
      block.store(points, &spectra(team.league_rank(), column, piece.index, 0));
    });
  }

  /// Leaves it at the tops of its blocks.
  KOKKOS_FORCEINLINE_FUNCTION void sum_row(const Team& team, const Scheme& scheme, Index row,
                                           int prime, Point* sums) const {
    const auto ring = scheme.ring(prime);
    const Index pitch = spectra.stride[1];
    const Point* const left = &spectra(team.league_rank(), 0, prime, 0);
    const Point* const right = matrix.template entries<Point>() + row * matrix.columns * pitch +
                               (prime << Whole::log_size);
    KARYON_NO_UNROLL
    for (int number = 0; number < Whole::blocks; ++number) {
      const TeamBlock<Point> block(team, Whole::log_size, number);
      Point x[radix] = {};
      KARYON_NO_UNROLL
      for (int column = 0; column < matrix.columns; ++column) {
        Point a[radix];
        Point b[radix];
        block.load(left + column * pitch, a);
        block.load(right + column * pitch, b);
        KARYON_UNROLL
        for (int k = 0; k < radix; ++k) x[k] = ring.multiply_add(x[k], a[k], b[k]);
      }
      block.template transform<Direction::inverse>(ring, x);
      block.store(x, sums + (prime << Whole::log_size));
    }
  }
};

}  // namespace karyon::detail::polynomial_kernels
