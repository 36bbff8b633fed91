// The GPU kernels for a prepared matrix whose polynomials fit in scratch.
#pragma once

#include "polynomial/device_rows.hpp"
#include "polynomial/device_transform.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

/// The entries of a prepared matrix are (slot, row, column, point).
template <class Scheme>
struct PrepareMatrix {
  using Point = typename Scheme::Point;
  using Transform = TeamTransform<Point, any_size>;

  Scheme scheme;
  Strided<const typename Scheme::Word, 3> matrix;
  Point* entries;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, scheme.log_size);
    const Index count = matrix.extent[0] * matrix.extent[1];
    const Index entry = smaller(transform.item(), count - 1);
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

/// The spectra of a vector wait in the team's part of the workspace. Each thread reads back only
/// what it wrote there.
template <class Scheme>
struct ApplyMatrix {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Transform = TeamTransform<Point, any_size>;
  static constexpr int team_points = radix * Transform::team_size;

  static Index team_bytes(const Scheme& scheme, int terms) {
    return Index{terms} * scheme.max_pieces() * team_points * Index{sizeof(Point)};
  }

  Scheme scheme;
  PreparedMatrix<const std::byte> matrix;
  Strided<const Word, 3> vectors;
  Strided<Word, 3> products;
  Point* workspace;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, scheme.log_size);
    Point* const spectra =
        workspace + team.team_rank() +
        Index{team.league_rank()} * matrix.columns * scheme.max_pieces() * team_points;
    for (Index round = 0; transform.first_item(round) < vectors.extent[0]; ++round) {
      const Index item = smaller(transform.item(round), vectors.extent[0] - 1);
      const Schedule schedule = transform_vector(transform, item, spectra);
      for (int row = 0; row < matrix.rows; ++row) {
        ThreadSums sums(scheme, schedule);
        for (int j = 0; j < schedule.pieces_of_b; ++j) {
          const PieceRange partners = scheme.partners(schedule, j);
          for (int i = partners.begin; i < partners.end; ++i) {
            Point x[radix] = {};
            add_row(transform, row, {j, schedule.pieces_of_b},
                    spectra + Index{i} * matrix.columns * team_points, x);
            transform.template apply<Direction::inverse>(scheme.ring(j), x);
            sums.add(i, j, x);
          }
        }
        if (item == transform.item(round))
          sums.write({products, item, row, transform.rank(), transform.threads()});
      }
      plain_barrier(team);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Schedule transform_vector(const Transform& transform, Index item,
                                                        Point* spectra) const {
    const auto term = [&](int column) {
      return ThreadRow<const Word, Scheme::fold>(vectors, item, column, transform.rank(),
                                                 transform.threads());
    };
    Schedule schedule{1, 1};
    if (scheme.max_pieces() > 1) {
      Packet<double, 1> norm{};
      for (int column = 0; column < matrix.columns; ++column)
        norm.value[0] += term(column).norm(scheme);
      schedule = scheme.schedule({transform.sum(norm).value[0], *matrix.norm()});
    }
    for (int i = 0; i < schedule.pieces_of_a; ++i) {
      for (int column = 0; column < matrix.columns; ++column, spectra += team_points) {
        Point x[radix];
        term(column).read(scheme, {i, schedule.pieces_of_a}, x);
        transform.template apply<Direction::forward>(scheme.ring(i), x);
        KARYON_UNROLL
        for (int k = 0; k < radix; ++k) spectra[k * Transform::team_size] = x[k];
      }
    }
    return schedule;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_row(const Transform& transform, int row, Piece piece,
                                           const Point* spectra, Point (&x)[radix]) const {
    const auto ring = scheme.ring(piece.index);
    const Index entry = (Index{scheme.slot(piece)} * matrix.rows + row) * matrix.columns;
    const Point* entries =
        matrix.template entries<Point>() + (entry << scheme.log_size) + transform.rank();
    for (int column = 0; column < matrix.columns; ++column) {
      KARYON_UNROLL
      for (int k = 0; k < radix;
           ++k, spectra += Transform::team_size, entries += transform.threads())
        x[k] = ring.multiply_add(x[k], *spectra, *entries);
    }
  }
};

}  // namespace karyon::detail::polynomial_kernels
