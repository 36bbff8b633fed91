// One matrix in a View, which a whole Kokkos team works on in place. Every step ends with a
// barrier.
#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/cholesky/detail/elements.hpp>
#include <karyon/cholesky/detail/rotation.hpp>

namespace karyon::detail {

template <class Member>
concept TeamMember = Kokkos::is_team_handle<Member>::value;

/// An upper triangle is read and written transposed, which is to conjugate the whole problem.
template <class Member, class Matrix>
class TeamFactor {
  static_assert(Kokkos::is_view<Matrix>::value && Matrix::rank == 2,
                "karyon::cholesky: a team's matrix must be a rank-2 View");

 public:
  using Scalar = ScalarOf<typename Matrix::value_type>;
  using Real = RealOf<Scalar>;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "karyon::cholesky: a must hold float, double, or a complex form of these");

  KOKKOS_FUNCTION TeamFactor(const Member& team, const Matrix& a, CholeskyOptions options)
      : team_(team),
        a_(a),
        n_(a.extent_int(0)),
        upper_(options.triangle == Triangle::upper),
        options_(options) {}

  /// Makes L ready for use, and returns info.
  [[nodiscard]] KOKKOS_FUNCTION int prepare() const {
    if (!options_.factored) {
      if constexpr (WritableArrayOf<const Matrix, 2, Scalar>) return factor();
      Kokkos::abort(
          "karyon::cholesky: a team factors a in place; give a writable View, or {.factored = "
          "true}");
    }
    int info = 0;
    for (int j = n_; j > 0; --j) info = Diagonal<Real>::is_usable(diagonal(j - 1)) ? info : j;
    team_.team_barrier();
    return info;
  }

  [[nodiscard]] KOKKOS_FUNCTION int factor() const {
    const auto least_shares = options_.tolerance.template shares<Real>();
    for (int j = 0; j < n_; ++j) {
      for_each(j, n_, [&](int i) {
        Scalar sum = l(i, j);
        for (int k = 0; k < j; ++k) sum = add_product(sum, -l(i, k), conjugate(l(j, k)));
        if (i == j)
          sum = from_real<Scalar>(
              Diagonal<Real>::root_above(real_part(sum), least_shares.floor(j, diagonal(j))).value);
        set(i, j, sum);
      });
      const Real root = diagonal(j);
      for_each(j + 1, n_, [&](int i) {
        set(i, j, l(i, j) * (1 / root));
        set(j, i, {});
      });
      if (!Diagonal<Real>::is_usable(root)) return spoil(a_, j + 1);
    }
    return 0;
  }

  /// As Factorization::invert. The other triangle holds X, transposed, on the way.
  KOKKOS_FUNCTION void invert() const {
    const auto x = [&](int i, int j) {
      return i == j ? from_real<Scalar>(1 / diagonal(i)) : l(j, i);
    };
    for_each(0, n_, [&](int i) {
      for (int j = i - 1; j >= 0; --j) {
        Scalar sum{};
        for (int k = i; k > j; --k) sum = add_product(sum, x(i, k), l(k, j));
        set(j, i, -sum * (1 / diagonal(j)));
      }
    });
    const auto product = [&](int i, int j) {
      Scalar sum{};
      for (int k = i; k < n_; ++k) sum = add_product(sum, conjugate(x(k, i)), x(k, j));
      return sum;
    };
    for_each(0, n_, [&](int j) {
      for (int i = j + 1; i < n_; ++i) set(i, j, product(i, j));
    });
    for_each(0, n_, [&](int j) {
      set(j, j, from_real<Scalar>(real_part(product(j, j))));
      for (int i = j + 1; i < n_; ++i) set(j, i, conjugate(l(i, j)));
    });
  }

  /// From b to L^-1 b, or if `backward` to L^-H b. Row j is scaled once all others have read it.
  template <class Sides>
  KOKKOS_FUNCTION void substitute(const Sides& b, bool backward) const {
    for (int done = 0; done < n_; ++done) {
      const int j = backward ? n_ - 1 - done : done;
      const Real reciprocal = 1 / diagonal(j);
      for_each_entry(b, backward ? 0 : j + 1, backward ? j : n_, [&](int i, int c) {
        return add_product(side(b, i, c), backward ? -conjugate(l(j, i)) : -l(i, j),
                           side(b, j, c) * reciprocal);
      });
    }
    for_each_entry(b, 0, n_, [&](int i, int c) { return side(b, i, c) * (1 / diagonal(i)); });
  }

  template <class Sides, class Results>
  KOKKOS_FUNCTION void multiply(const Sides& z, const Results& y) const {
    for_each_entry(y, 0, n_, [&](int i, int c) {
      Scalar sum = side(z, i, c) * diagonal(i);
      for (int k = 0; k < i; ++k) sum = add_product(sum, l(i, k), side(z, k, c));
      return sum;
    });
  }

  /// The first pass only tries, so that a failure leaves L as it was.
  template <class Vector, class Work>
  [[nodiscard]] KOKKOS_FUNCTION int update(const Vector& v, const Work& work, bool downdate) const {
    static_assert(Vector::rank == 1 && Work::rank == 1,
                  "karyon::cholesky::update: v and work must be rank-1 Views");
    for (int pass = 0; pass < 2; ++pass) {
      for_each_entry(work, 0, n_, [&](int i, int c) { return side(v, i, c); });
      for (int j = 0; j < n_; ++j) {
        const auto rotation = Rotation<Scalar>::of(j, diagonal(j), side(work, j, 0), downdate,
                                                   options_.tolerance.template shares<Real>());
        for_each_entry(work, j + 1, n_, [&](int i, int c) {
          Scalar rest = side(work, i, c);
          const Scalar turned = rotation.turn(l(i, j), rest, downdate);
          if (pass == 1) set(i, j, turned);
          return rest;
        });
        if (!Diagonal<Real>::is_usable(rotation.diagonal)) return j + 1;
        if (pass == 1)
          Kokkos::single(Kokkos::PerTeam(team_),
                         [&] { set(j, j, from_real<Scalar>(rotation.diagonal)); });
      }
    }
    team_.team_barrier();
    return 0;
  }

  /// Every thread gets the same sum.
  template <class Vector>
  [[nodiscard]] KOKKOS_FUNCTION Real sum_of_squares(const Vector& y) const {
    static_assert(Vector::rank == 1, "karyon::cholesky::chi_square: r must be a rank-1 View");
    Scalar sum{};
    for (int i = 0; i < n_; ++i) sum = add_product(sum, conjugate(side(y, i, 0)), side(y, i, 0));
    team_.team_barrier();
    return real_part(sum);
  }

  [[nodiscard]] KOKKOS_FUNCTION Real log_determinant() const {
    const Real result = log_of_squared_product<Real>(n_, [&](int j) { return diagonal(j); });
    team_.team_barrier();
    return result;
  }

  /// Fills a result with NaN, and returns `info`.
  template <class Results>
  [[nodiscard]] KOKKOS_FUNCTION int spoil(const Results& results, int info) const {
    for_each_entry(results, 0, n_,
                   [](int /*i*/, int /*c*/) { return in_each_part<Scalar>(quiet_nan<Real>()); });
    return info;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar l(int i, int j) const {
    return get_element<2>(a_, upper_ ? j : i, upper_ ? i : j);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real diagonal(int j) const {
    return real_part(l(j, j));
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(int i, int j, const Scalar& entry) const {
    static_assert(WritableArrayOf<const Matrix, 2, Scalar>,
                  "karyon::cholesky: a team's matrix must be writable for this call");
    set_element<2>(a_, upper_ ? j : i, upper_ ? i : j, entry);
  }

  template <class Sides>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar side(const Sides& b, int i, int c) const {
    static_assert(ArrayOf<const Sides, Sides::rank, Scalar>,
                  "karyon::cholesky: a team's vectors must be Views of a's scalar, of rank 1 or 2");
    const Scalar entry = get_element<Sides::rank>(b, i, c);
    return upper_ ? conjugate(entry) : entry;
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int begin, int end, const Body& body) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team_, begin, end), body);
    team_.team_barrier();
  }

  /// Sets the rows [begin, end) of every column to `entry_of(i, c)`.
  template <class Sides, class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const Sides& b, int begin, int end,
                                                  const Entry& entry_of) const {
    const int columns = Sides::rank == 1 ? 1 : b.extent_int(Sides::rank - 1);
    for_each(begin * columns, end * columns, [&](int k) {
      const Scalar entry = entry_of(k / columns, k % columns);
      set_element<Sides::rank>(b, k / columns, k % columns, upper_ ? conjugate(entry) : entry);
    });
  }

  const Member& team_;
  const Matrix& a_;
  int n_;
  bool upper_;
  CholeskyOptions options_;
};

}  // namespace karyon::detail
