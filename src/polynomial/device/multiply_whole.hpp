// The GPU kernel for many products of a few blocks, modulo narrow primes. A team holds both
// operands in its registers, and takes their blocks through scratch in turn.
#pragma once

#include "polynomial/device/long_kernels.hpp"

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

template <class Scheme, int TopLevels>
struct MultiplyWhole {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Ring = decltype(std::declval<Scheme>().ring(0));
  using Pair = typename PairRing<Ring>::Point;
  using Row = ThreadRow<const Word, 1>;

  static constexpr int log_block = log_block_size<Point>;
  static constexpr int blocks = 1 << TopLevels;
  using PairTransform = TeamTransform<Pair, log_block>;
  static constexpr int team_size = PairTransform::team_size;

  Scheme any_prime;
  Polynomials<const Word> left;
  Polynomials<const Word> right;
  Polynomials<Word> product;
  Residues<Scheme> kept;  ///< an item for each team. A thread reads only what it wrote

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Point* const own = &kept(team.league_rank(), 0, 0, 0);
    for (Index item = team.league_rank(); item < product.extent[0]; item += team.league_size()) {
      const auto& scheme = any_prime.of_prime(product.turns.prime_of(item));
      const Schedule schedule = schedule_of(team, scheme, item);
      KARYON_NO_UNROLL
      for (int prime = 0; prime < schedule.pieces_of_a; ++prime) {
        Pair x[blocks][radix];
        read(team, scheme, item, {prime, schedule.pieces_of_a}, x);
        multiply(team, scheme.ring(prime), x, own + (prime << (log_block + TopLevels)));
      }
      KARYON_NO_UNROLL
      for (int thread = team.team_rank(); thread < blocks / 2 * team_size; thread += team_size) {
        join_blocks(scheme, schedule, TopGroup<Point, 2 * radix>(log_block + TopLevels, thread),
                    own, product, item, 0);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Row row_of(const Team& team,
                                                const Polynomials<const Word>& rows, Index item,
                                                int block) {
    return {rows, item, 0, (block << log_block) + team.team_rank(), team_size};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Schedule schedule_of(const Team& team,
                                                                 const Scheme& scheme,
                                                                 Index item) const {
    if (scheme.max_pieces() == 1) return {1, 1};
    Packet<double, 2> norms{};
    KARYON_UNROLL
    for (int block = 0; block < blocks; ++block) {
      norms.value[0] += row_of(team, left, item, block).norm(scheme);
      norms.value[1] += row_of(team, right, item, block).norm(scheme);
    }
    plain_barrier(team);
    norms = PairTransform(team, log_block).sum(norms);
    return scheme.schedule({norms.value[0], norms.value[1]});
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const Team& team, const Scheme& scheme, Index item,
                                        Piece piece, Pair (&x)[blocks][radix]) const {
    KARYON_UNROLL
    for (int block = 0; block < blocks; ++block) {
      Point a[radix];
      Point b[radix];
      row_of(team, left, item, block).read(scheme, piece, a);
      row_of(team, right, item, block).read(scheme, piece, b);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[block][k] = {{a[k], b[k]}};
    }
  }

  /// Leaves the product at the tops of its blocks.
  KOKKOS_FORCEINLINE_FUNCTION static void multiply(const Team& team, const Ring& ring,
                                                   Pair (&x)[blocks][radix], Point* points) {
    transform_across_blocks<Direction::forward>(PairRing<Ring>{ring}, x);
    in_turn(x, [&](int number, Pair(&pairs)[radix]) {
      const TeamBlock<Point> block(team, log_block + TopLevels, number);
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

}  // namespace karyon::detail::polynomial_kernels
