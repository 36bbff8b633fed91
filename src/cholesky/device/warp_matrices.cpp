// Factors and inverses in double, each in a grid of warps, by the sums of Factorization. Warps take
// the products with the matrix instruction, and between those each thread solves one row of a
// panel.
#include "cholesky/device/warp_grid.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <int Side, int Blocks>
class WarpSteps {
  using Grid = WarpGrid<Side, Blocks>;
  using Row = typename Grid::Strip::Row;

 public:
  struct Scratch {
    typename Grid::Strip column;
    typename Grid::Strip row;
    Packet<double, fragment_side> pivot_columns[fragment_side];
    double reciprocals[Grid::max_order];
    int first_bad;
  };

  KOKKOS_FORCEINLINE_FUNCTION WarpSteps(const Team& team, Grid& grid, int size)
      : team_(team),
        scratch_(*team_scratch<Scratch>(team)),
        grid_(grid),
        own_(team.team_rank()),
        end_(round_up(size, fragment_side)) {}

  /// The grid lacks A's diagonal, which may be far larger than each product and so is added last.
  /// It will lack that of L too. Returns the thread's own pivot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double factor(double diagonal) const {
    double pivot = 1;
    KARYON_NO_UNROLL
    for (int first = 0; first < end_; first += fragment_side) {
      Grid::at_pivot(first, [&](Pivot k) { grid_.send_column(k, scratch_.column); });
      plain_barrier(team_);
      factor_panel(first, diagonal, pivot);
      plain_barrier(team_);
      Grid::at_pivot(first, [&](Pivot k) {
        grid_.template add_product<-1>({k.block, Blocks}, scratch_.column, {k.block, Blocks},
                                       scratch_.column);
        grid_.receive_column(k, scratch_.column);
      });
      plain_barrier(team_);
    }
    return pivot;
  }

  /// X L = I, from the last column: column k of X times row k of L leaves the columns before it.
  KOKKOS_FORCEINLINE_FUNCTION void invert_factor(double own_reciprocal) const {
    if (own_ < end_) scratch_.reciprocals[own_] = own_reciprocal;
    KARYON_NO_UNROLL
    for (int first = end_ - fragment_side; first >= 0; first -= fragment_side) {
      Grid::at_pivot(first, [&](Pivot k) {
        grid_.take_row(k, scratch_.row);
        grid_.send_column(k, scratch_.column);
      });
      plain_barrier(team_);
      solve_panel(first);
      plain_barrier(team_);
      Grid::at_pivot(first, [&](Pivot k) {
        grid_.template add_product<-1>({k.block, Blocks}, scratch_.column, {0, k.block + 1},
                                       scratch_.row);
        grid_.receive_column(k, scratch_.column);
      });
      plain_barrier(team_);
    }
  }

  /// X^T X, a row of X at a time. Rows take the two panels in turn, and so need one barrier each.
  KOKKOS_FORCEINLINE_FUNCTION void square() const {
    KARYON_NO_UNROLL
    for (int first = 0; first < end_; first += fragment_side) {
      auto& panel = first / fragment_side % 2 == 0 ? scratch_.row : scratch_.column;
      Grid::at_pivot(first, [&](Pivot k) {
        grid_.take_row(k, panel);
        plain_barrier(team_);
        grid_.template add_product<1>({0, k.block + 1}, panel, {0, k.block + 1}, panel);
      });
    }
  }

 private:
  /// Rows above `first` become zeros, so that the product leaves what is finished as it is.
  KOKKOS_FORCEINLINE_FUNCTION void factor_panel(int first, double diagonal,
                                                double& own_pivot) const {
    const int place = own_ - first;
    const bool works = place >= 0 && own_ < end_;
    const bool has_pivot = works && place < fragment_side;
    if (has_pivot) scratch_.column(own_, place) += diagonal;
    Row x = {};
    if (works) scratch_.column.read(own_, x);
    KARYON_UNROLL
    for (int j = 0; j < fragment_side; ++j) {
      auto& shared = scratch_.pivot_columns[j];
      if (has_pivot) shared.value[place] = x[j];
      plain_barrier(team_);
      if (!works) continue;
      const auto column = shared;
      const double reciprocal = Diagonal<double>::root_of(column.value[j]).reciprocal;
      x[j] = place > j ? x[j] * reciprocal : 0;
      KARYON_UNROLL
      for (int t = j + 1; t < fragment_side; ++t) x[t] -= x[j] * (column.value[t] * reciprocal);
    }
    if (has_pivot) own_pivot = scratch_.pivot_columns[place].value[place];
    if (own_ < end_) scratch_.column.write(own_, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve_panel(int first) const {
    if (own_ >= end_) return;
    const int place = own_ - first;
    Row x = {};
    if (place >= 0) {
      if (place < fragment_side) scratch_.column(own_, place) = 1;
      scratch_.column.read(own_, x);
      KARYON_UNROLL
      for (int j = fragment_side - 1; j >= 0; --j) {
        Row l;
        scratch_.row.read(first + j, l);  // column j of L
        double sum = x[j];
        KARYON_UNROLL
        for (int t = fragment_side - 1; t > j; --t) sum -= x[t] * l[t];
        x[j] = sum * scratch_.reciprocals[first + j];
      }
    }
    scratch_.column.write(own_, x);
  }

  const Team& team_;
  Scratch& scratch_;
  Grid& grid_;
  int own_;  ///< the thread's row of each panel
  int end_;  ///< up to here, the matrix goes on as the identity
};

template <int Side, int Blocks>
struct MatricesInWarps {
  using Steps = WarpSteps<Side, Blocks>;

  using Grid = WarpGrid<Side, Blocks>;

  Problem<double> problem;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    const int m = team.league_rank();
    const int size = problem.size_of(m);
    int& first_bad = team_scratch<typename Steps::Scratch>(team)->first_bad;
    if (rank == 0) first_bad = size;

    const MatrixAt<const double> a = matrix_at(problem.a, m);
    const double diagonal = rank < size ? a(rank, rank) : 1;
    Grid grid(rank);
    grid.for_each_entry(a, size, false, [](double& own, const double& given) { own = given; });
    plain_barrier(team);

    const Steps steps(team, grid, larger(size, 0));
    const auto root = problem.factored
                          ? Diagonal<double>::from_root(diagonal)
                          : Diagonal<double>::root_above(
                                steps.factor(diagonal), problem.least_shares.floor(rank, diagonal));
    if (rank < size && !Diagonal<double>::is_usable(root.value)) scratch_min(&first_bad, rank);
    plain_barrier(team);
    const int info = first_bad < size ? first_bad + 1 : 0;
    if (rank == 0) problem.info(m) = size == bad_size ? bad_size : info;
    const double taint = Factorization<double>::taint(info);

    if (problem.inverts()) {
      steps.invert_factor(root.reciprocal);
      steps.square();
    } else if (rank < size) {
      const Index own = recomputed(rank);
      problem.result(m, own, own) = root.value + taint;
    }
    write(grid, matrix_at(problem.result, m), size, taint);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Grid& grid, const MatrixAt<double>& result, int size,
                                         double taint) const {
    const bool inverts = problem.inverts();
    grid.for_each_entry(result, size, inverts,
                        [&](double& own, double& stored) { stored = own += taint; });
    if (problem.result.packed) return;
    const MatrixAt<double> above = result.transposed();
    if (inverts)
      return grid.for_each_entry(above, size, false,
                                 [](double own, double& stored) { stored = own; });
    grid.for_each_entry(above, size, false,
                        [=](double /*own*/, double& stored) { stored = taint; });
  }
};

/// `Resident` threads fit a multiprocessor.
template <int Side, int Blocks, int Resident>
void launch_warps(Executor exec, const Problem<double>& problem) {
  using Functor = MatricesInWarps<Side, Blocks>;
  for_each_team<Resident, 1>(
      exec, "karyon::cholesky::matrices_in_warps",
      {problem.batch(), Functor::Grid::threads, sizeof(typename Functor::Steps::Scratch)},
      Functor{problem});
}

}  // namespace

void give_matrices_in_warps(Executor exec, const Problem<double>& problem) {
  const int n = problem.order();
  if (n <= 64) return launch_warps<2, 4, 640>(exec, problem);
  if (n <= 80) return launch_warps<2, 5, 512>(exec, problem);
  if (n <= 96) return launch_warps<2, 6, 384>(exec, problem);
  if (n <= 112) return launch_warps<2, 7, 384>(exec, problem);
  if (n <= 128) return launch_warps<2, 8, 256>(exec, problem);
  launch_warps<3, 6, 384>(exec, problem);
}

}  // namespace karyon::detail::cholesky_kernels
