// The GPU kernel that takes products from their operands to their results. Those that share a team
// share the schedule for the sums of their norms.
#pragma once

#include "math/device/transform.hpp"
#include "polynomial/device/rows.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

template <class Scheme, int LogSize>
struct MultiplyRows {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Transform = TeamTransform<Point, LogSize>;
  using Row = ThreadRow<const Word, Scheme::fold>;

  /// These leave a thread 128 registers for the FFT, and 64 for the NTT.
  static constexpr int resident_threads = Scheme::fold == 2 ? 512 : 1024;

  Scheme any_prime;
  Polynomials<const Word> left;
  Polynomials<const Word> right;
  Polynomials<Word> product;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, any_prime.log_size);
    const Index item = smaller(transform.item(), product.extent[0] - 1);
    const auto& scheme = any_prime.of_prime(product.turns.prime_of(item));
    Row a(left, item, 0, transform.rank(), transform.threads());
    Row b(right, item, 0, transform.rank(), transform.threads());
    Schedule schedule{1, 1};
    if (scheme.max_pieces() > 1) {
      const auto norms = transform.sum(Packet<double, 2>{a.norm(scheme), b.norm(scheme)});
      schedule = scheme.schedule({norms.value[0], norms.value[1]});
    }
    // A piece of b is transformed once, and a piece of a once for each partner.
    if (Scheme::fold > 1 && schedule.pieces_of_a < schedule.pieces_of_b) {
      Kokkos::kokkos_swap(a, b);
      Kokkos::kokkos_swap(schedule.pieces_of_a, schedule.pieces_of_b);
    }

    ThreadSums<Scheme> sums;
    KARYON_NO_UNROLL
    for (int j = 0; j < schedule.pieces_of_b; ++j) {
      const auto ring = scheme.ring(j);
      Point spectrum[radix];
      b.read(scheme, {j, schedule.pieces_of_b}, spectrum);
      transform.template apply<Direction::forward>(ring, spectrum);
      const PieceRange partners = scheme.partners(schedule, j);
      KARYON_NO_UNROLL
      for (int i = partners.begin; i < partners.end; ++i) {
        Point x[radix];
        a.read(scheme, {i, schedule.pieces_of_a}, x);
        transform.template apply<Direction::forward>(ring, x);
        KARYON_UNROLL
        for (int k = 0; k < radix; ++k) x[k] = ring.multiply(x[k], spectrum[k]);
        transform.template apply<Direction::inverse>(ring, x);
        sums.add(scheme.adder(schedule, i, j), x);
      }
    }
    if (item == transform.item())
      sums.write(scheme, schedule, {product, item, 0, transform.rank(), transform.threads()});
  }
};

}  // namespace karyon::detail::polynomial_kernels
