// The GPU kernels for a prepared matrix whose polynomials fit in scratch.
#pragma once

#include "math/device/transform.hpp"
#include "polynomial/device/rows.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// The entries of a prepared matrix are (slot, row, column, point).
template <class Scheme>
struct PrepareMatrix {
  using Point = typename Scheme::Point;
  using Transform = TeamTransform<Point, any_size, max_team_log_size>;
  static constexpr int resident_threads = Transform::team_size;

  Scheme any_prime;
  Polynomials<const typename Scheme::Word> matrix;
  Point* entries;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, any_prime.log_size);
    const Index count = matrix.extent[0] * matrix.extent[1];
    const Index entry = smaller(transform.item(), count - 1);
    const auto& scheme = any_prime.of_prime(matrix.turns.prime_of(entry / matrix.extent[1]));
    const ThreadRow<const typename Scheme::Word, Scheme::fold> row(
        matrix, entry / matrix.extent[1], static_cast<int>(entry % matrix.extent[1]),
        transform.rank(), transform.threads());
    for (int slot = 0; slot < scheme.slots(); ++slot) {
      Point x[radix];
      row.read(scheme, scheme.piece_in(slot), x);
      transform.template apply<Direction::forward>(scheme.ring(slot), x);
      if (entry < transform.item()) continue;
      Point* const points =
          entries + ((slot * count + entry) << scheme.log_size) + transform.rank();
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) points[k * transform.threads()] = x[k];
    }
  }
};

/// A team takes the matrix row by row, and needs its vectors' spectra again for each.
template <class Scheme, int LogSize>
struct ApplyMatrix {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Transform = TeamTransform<Point, LogSize>;
  using Group = Point[radix];
  static constexpr int team_points = radix * Transform::team_size;

  /// A thread sums all limbs of a row at once, if its team leaves it the registers, or one prime.
  static constexpr int limbs = sizeof(Word) == 8 && LogSize < max_team_log_size ? 4 : 2;
  static constexpr int pieces = Scheme::fold == 2 ? limbs : 1;
  static constexpr int resident_threads = pieces == 1 ? 640 : pieces == 2 ? 384 : 256;

  /// An FFT is quicker to take again than to keep. The spectra of an NTT wait in the team's part of
  /// the workspace, where each thread reads back only what it wrote.
  static constexpr bool keeps_spectra = Scheme::fold == 1;

  KOKKOS_FUNCTION static Index kept_points(const Scheme& scheme, int columns) {
    return keeps_spectra ? Index{columns} * scheme.max_pieces() * team_points : 0;
  }

  Scheme scheme;
  PreparedMatrix<const std::byte> matrix;
  Polynomials<const Word> vectors;
  Polynomials<Word> products;
  Point* workspace;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, scheme.log_size);
    Point* const kept = workspace + team.league_rank() * kept_points(scheme, matrix.columns) +
                        (keeps_spectra ? team.team_rank() : 0);
    for (Index round = 0; transform.first_item(round) < vectors.extent[0]; ++round) {
      const Index item = smaller(transform.item(round), vectors.extent[0] - 1);
      const Vector vector{transform, item, kept, schedule_of(transform, item),
                          vectors.turns.prime_of(item)};
      for (int row = 0; row < matrix.rows; ++row) {
        const ThreadSums<Scheme> sums = row_times(vector, row);
        if (item < transform.item(round)) continue;
        sums.write(scheme.of_prime(vector.prime), vector.schedule,
                   {products, item, row, transform.rank(), transform.threads()});
      }
      if (!keeps_spectra) return;
      plain_barrier(team);
    }
  }

  struct Vector {
    const Transform& transform;
    Index item;
    Point* kept;
    Schedule schedule;
    int prime;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ThreadRow<const Word, Scheme::fold> term(
      const Transform& transform, Index item, int column) const {
    return {vectors, item, column, transform.rank(), transform.threads()};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Schedule schedule_of(const Transform& transform,
                                                                 Index item) const {
    if (scheme.max_pieces() == 1) return {1, 1};
    Packet<double, 1> norm{};
    for (int column = 0; column < matrix.columns; ++column)
      norm.value[0] += term(transform, item, column).norm(scheme);
    return scheme.schedule({transform.sum(norm).value[0], *matrix.norm()});
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ThreadSums<Scheme> row_times(const Vector& vector,
                                                                         int row) const {
    const auto [pieces_of_x, pieces_of_row] = vector.schedule;
    ThreadSums<Scheme> sums;
    KARYON_NO_UNROLL
    for (int i = 0; i < pieces_of_x; ++i) {
      const PieceRange partners = scheme.partners({pieces_of_row, pieces_of_x}, i);
      KARYON_NO_UNROLL
      for (int j = partners.begin; j < partners.end; j += pieces) {
        Group y[pieces] = {};
        KARYON_NO_UNROLL
        for (int column = 0; column < matrix.columns; ++column) {
          Group x;
          spectrum(vector, i, column, row > 0, x);
          KARYON_UNROLL
          for (int p = 0; p < pieces; ++p) {
            if (p > 0 && j + p >= partners.end) continue;
            add_product(vector, x, row, column, {j + p, pieces_of_row}, y[p]);
          }
        }
        KARYON_UNROLL
        for (int p = 0; p < pieces; ++p) {
          if (p > 0 && j + p >= partners.end) continue;
          vector.transform.template apply<Direction::inverse>(scheme.of_prime(vector.prime).ring(i),
                                                              y[p]);
          sums.add(scheme.adder(vector.schedule, i, j + p), y[p]);
        }
      }
    }
    return sums;
  }

  KOKKOS_FORCEINLINE_FUNCTION void spectrum(const Vector& vector, int piece, int column, bool again,
                                            Group& x) const {
    const auto kept = [&](int k) -> Point& {
      return vector
          .kept[(piece * matrix.columns + column) * team_points + k * Transform::team_size];
    };
    if (keeps_spectra && again) {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = kept(k);
      return;
    }
    term(vector.transform, vector.item, column)
        .read(scheme.of_prime(vector.prime), {piece, vector.schedule.pieces_of_a}, x);
    vector.transform.template apply<Direction::forward>(scheme.of_prime(vector.prime).ring(piece),
                                                        x);
    if (keeps_spectra && matrix.rows > 1) {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) kept(k) = x[k];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(const Vector& vector, const Group& x, int row,
                                               int column, Piece piece, Group& y) const {
    const Transform& transform = vector.transform;
    const auto& own = scheme.of_prime(vector.prime);
    const auto ring = own.ring(piece.index);
    const Index entry = (own.slot(piece) * matrix.rows + row) * Index{matrix.columns} + column;
    const Point* const points =
        matrix.template entries<Point>() + (entry << transform.log_size()) + transform.rank();
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k)
      y[k] = ring.multiply_add(y[k], x[k], points[k * transform.threads()]);
  }
};

}  // namespace karyon::detail::polynomial_kernels
