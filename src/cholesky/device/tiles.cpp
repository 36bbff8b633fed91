// The blocked method on a GPU: which steps a call takes, and where their arrays lie. Tiles work on
// the caller's own matrices where they can, and else on copies, for a round of the batch at a time.
#include <algorithm>

#include "cholesky/device/tile_steps.hpp"
#include "core/arrays.hpp"
#include "core/plan.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// No more than the GPU's pool keeps between calls.
constexpr Index workspace_bytes = Index{184} << 20;

template <class Batch>
Batch from_matrix(Batch batch, Index first) {
  batch.data += first * batch.stride[0];
  return batch;
}

template <class T>
bool suits_tiles(const Matrices<T>& matrices) {
  return !matrices.packed && !interleaved(matrices);
}

/// Bands read the factor once for each column, and tiles cost the same for one column as for 32.
template <class T>
bool suits_bands(const Problem<T>& problem, const DeviceLimits& limits) {
  const int most = std::clamp(problem.order() / tile_side, 2, many_columns - 1);
  return problem.operation != Operation::multiply && problem.columns() > 0 &&
         problem.columns() <= most && 4 * sizeof(T) * problem.order() <= limits.team_scratch_bytes;
}

template <class T>
class BlockedCall : PlanSetup {
 public:
  BlockedCall(Executor exec, const Problem<T>& problem)
      : exec_(exec), problem_(problem), n_(problem.order()), pitch_(round_up(n_, copied_piece)) {
    const Operation operation = problem.operation;
    const bool multiplies = operation == Operation::multiply;
    in_bands_ = suits_bands(problem, device_limits(exec));
    const bool needs_no_tiles =
        problem.factored && !problem.gives_matrices() && (in_bands_ || problem.columns() == 0);
    copies_in_ = !needs_no_tiles && (!suits_tiles(problem.a) || multiplies);
    in_result_ = problem.gives_matrices() && !copies_in_ && suits_tiles(problem.result);
    copies_sides_ = !in_bands_ && !multiplies &&
                    (operation == Operation::chi_square || interleaved(problem.b) ||
                     interleaved(problem.result));
    const bool keeps_factor = !in_result_ && (copies_in_ || !problem.factored || problem.inverts());
    columns_ = smaller(problem.columns(),
                       larger<Index>(workspace_bytes / 2 / Index{sizeof(T)} / pitch_, tile_side));

    const Index factor_size = keeps_factor ? n_ * pitch_ : 0;
    const Index sides_size = copies_sides_ ? columns_ * pitch_ : 0;
    count_ = matrices_in_round(factor_size + sides_size);
    // A team for each tile costs more, most so in small matrices, but leaves no wave part empty.
    const Index wave = device_limits(exec).resident_teams(tile_side, resident_tiles<T>);
    whole_ = 8 * count_ >= (n_ > 4 * tile_side ? 7 : 5) * round_up(count_, wave);
    const Index inverse_size = problem.inverts() && !whole_ ? n_ * pitch_ : 0;
    count_ = smaller(count_, matrices_in_round(factor_size + sides_size + inverse_size));

    factors_ = reserve<T>(count_ * factor_size);
    others_ = reserve<T>(count_ * (sides_size + inverse_size));
    counters_ = reserve<int>(
        whole_ ? 0 : Progress::size(count_ * ceil_div(larger(n_, columns_), tile_side)));
  }

  void run() const {
    const Workspace<std::byte> memory(exec_, "karyon::cholesky::workspace", bytes);
    for (Index first = 0; first < problem_.batch(); first += count_)
      run({problem_, first, smaller(count_, problem_.batch() - first), whole_,
           counters_.in(memory.data())},
          factors_.in(memory.data()), others_.in(memory.data()));
  }

 private:
  [[nodiscard]] Index matrices_in_round(Index entries) const {
    constexpr Index most_teams = 1 << 30;
    return equal_part(problem_.batch(),
                      entries == 0 ? most_teams : workspace_bytes / Index{sizeof(T)} / entries);
  }

  [[nodiscard]] Strided<T, 3> in_workspace(T* data, Index rows) const {
    return {data, {count_, rows, n_}, {rows * pitch_, pitch_, 1}};
  }

  void run(const Round<T>& round, T* factors, T* others) const {
    const Matrices<T> result = from_matrix(problem_.result, round.first);
    const Strided<T, 3> home =
        in_result_ ? static_cast<Strided<T, 3>>(result) : in_workspace(factors, n_);
    const bool multiplies = problem_.operation == Operation::multiply;
    Matrices<const T> l = from_matrix(problem_.a, round.first);
    if (copies_in_) {
      copy_to_workspace(exec_, round, multiplies ? Part::lower_with_zeros : Part::lower, l, home);
      l = {read_only(home)};
    }
    if (!problem_.factored) {
      sweep_tiles(exec_, round, Sweep::factor, read_only(home), l, home);
      l = {read_only(home)};
    }
    if (!multiplies)
      inspect_diagonals(exec_, round, l,
                        problem_.operation == Operation::factor ? home : Strided<T, 3>{});
    if (problem_.inverts()) {
      const Strided<T, 3> x = whole_ ? home : in_workspace(others, n_);
      sweep_tiles(exec_, round, Sweep::invert, l, l, x);
      square_tiles(exec_, round, read_only(x), home);
    }
    if (problem_.gives_matrices() && !in_result_)
      copy_from_workspace(exec_, round, result.packed ? Part::lower : Part::square, home, result);
    if (in_bands_) return substitute_in_bands(exec_, round, l);
    for (Index first = 0; first < problem_.columns(); first += columns_)
      use_factor(round, l, first, others);
  }

  void use_factor(const Round<T>& round, const Strided<const T, 3>& l, Index first_column,
                  T* workspace) const {
    const Operation operation = problem_.operation;
    const Index columns = smaller(columns_, problem_.columns() - first_column);
    const Matrices<const T> b{as_rows(from_matrix(problem_.b, round.first), first_column, columns)};
    const Matrices<T> result{
        as_rows<T>(from_matrix(problem_.result, round.first), first_column, columns)};
    if (operation == Operation::multiply) return multiply_tiles(exec_, round, l, b, result);

    const Strided<T, 3> x =
        copies_sides_ ? in_workspace(workspace, columns) : static_cast<Strided<T, 3>>(result);
    if (copies_sides_) copy_to_workspace(exec_, round, Part::rows, b, x);
    sweep_tiles(exec_, round, Sweep::forward, l,
                copies_sides_ ? read_only(x) : static_cast<Strided<const T, 3>>(b), x);
    if (operation == Operation::chi_square)
      return sum_squares_of_rows(exec_, round, read_only(x), first_column);
    if (operation == Operation::solve)
      sweep_tiles(exec_, round, Sweep::backward, l, read_only(x), x);
    if (copies_sides_) copy_from_workspace(exec_, round, Part::rows, x, result);
  }

  Executor exec_;
  const Problem<T>& problem_;
  Index n_;
  Index pitch_;
  bool in_bands_;  ///< the right-hand sides are too few for tiles
  bool copies_in_;
  bool in_result_;  ///< the factor is made where the result goes
  bool copies_sides_;
  bool whole_;
  Index columns_;  ///< that are taken at once
  Index count_;    ///< of a round
  MemoryPart<T> factors_;
  MemoryPart<T> others_;  ///< right-hand sides, or inverses of factors
  MemoryPart<int> counters_;
};

}  // namespace

template <class T>
void run_in_tiles(Executor exec, const Problem<T>& problem) {
  BlockedCall<T>(exec, problem).run();
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_in_tiles)

}  // namespace karyon::detail::cholesky_kernels
