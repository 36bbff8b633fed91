// The host's blocked method: the steps for one matrix, which one thread takes, or all together. A
// backward substitution is a forward one with the flipped factor.
#include <algorithm>

#include "cholesky/host/panel_kernel.hpp"
#include "cholesky/host/panel_moves.hpp"
#include "cholesky/kernels.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

constexpr const char* label = "karyon::cholesky::in_panels";

/// The threads that work on one matrix. They take its panels in turn, since those differ in length.
struct Crew {
  Executor exec;
  int size;

  struct Share {
    int worker;
    int step;
    int end;

    template <class Visit>
    void for_each(int begin, const Visit& visit) const {
      for (int panel = begin + worker; panel < end; panel += step) visit(panel);
    }
  };

  template <class Body>
  void share(int panels, const Body& body) const {
    if (size == 1) return body(Share{0, 1, panels});
    for_each_worker(exec, label, size, size, [&](WorkerRange own) {
      body(Share{own.worker, size, panels});
    });
  }

  template <class Visit>
  void for_each(int panels, const Visit& visit) const {
    share(panels, [&](Share own) { own.for_each(0, visit); });
  }
};

/// Where the arrays of one matrix begin, in vectors.
template <class T>
struct Offsets {
  Index triangle_size;
  Index sides_size;  ///< for each thread: a panel, and another for a product
  Index flipped;
  Index others;  ///< the inverse of the factor, or the right-hand sides
  Index reciprocals;
  Index end;

  Offsets(const Problem<T>& problem, int threads) {
    const int n = Panels<T>::padded(problem.order());
    triangle_size = Panels<T>::triangle_size(n);
    sides_size = problem.columns() == 0 ? 0 : Index{2} * Panels<T>::vectors * n;
    flipped = triangle_size;
    others =
        flipped + (problem.inverts() || problem.operation == Operation::solve ? triangle_size : 0);
    reciprocals = others + (problem.inverts() ? triangle_size : threads * sides_size);
    end = reciprocals + 2 * n / Panels<T>::width;
  }
};

template <class T>
class BlockedMatrix {
  using Real = RealOf<T>;
  using Kept = Panels<T>;
  static constexpr int height = Kept::height;
  static_assert(column_group % height == 0);

 public:
  BlockedMatrix(const Problem<T>& problem, Index m, Crew crew, const Offsets<T>& offsets,
                Lanes<T>* memory)
      : problem_(problem),
        m_(m),
        size_(problem.size_of(m)),
        n_(Kept::padded(larger(size_, 0))),
        crew_(crew),
        offsets_(offsets),
        memory_(memory),
        l_(memory, Kept::lower, n_, n_),
        flipped_(memory + offsets.flipped, Kept::lower, n_, n_),
        reciprocals_(reinterpret_cast<Real*>(memory + offsets.reciprocals)) {}

  void run() {
    const Operation operation = problem_.operation;
    if (size_ == bad_size) {
      if (operation != Operation::multiply) problem_.info(m_) = bad_size;
      return;
    }
    const MatrixAt<const T> a = matrix_at(problem_.a, m_);
    if (!problem_.factored || operation != Operation::log_determinant)
      crew_.for_each(l_.count(), [&](int panel) { read_lower(a, size_, l_, panel); });
    if (!problem_.factored) factor();
    const auto diagonal = [&](int j) {
      return real_part(problem_.factored ? a(j, j) : l_.entry(j, j));
    };
    if (operation != Operation::multiply) {
      for (int j = 0; problem_.factored && j < n_; ++j)
        reciprocals_[j] = j < size_ ? 1 / diagonal(j) : 1;
      const Real info = first_bad_root<Real>(size_, diagonal);
      problem_.info(m_) = static_cast<int>(info);
      taint_ = Factorization<T>::taint(info);
    }
    if (operation == Operation::log_determinant)
      problem_.numbers(m_, 0) = log_of_squared_product<Real>(size_, diagonal) + taint_;
    if (problem_.inverts() || operation == Operation::solve) {
      std::reverse_copy(reciprocals_, reciprocals_ + n_, reciprocals_ + n_);
      crew_.for_each(l_.count(), [&](int panel) { flip(l_, flipped_, panel); });
    }
    if (problem_.inverts()) invert();
    if (problem_.gives_matrices()) write_matrix();
    if (problem_.columns() == 0) return;
    crew_.share(0, [&](Crew::Share own) {
      for (Index first = Index{own.worker} * height; first < problem_.columns();
           first += Index{own.step} * height)
        use_factor(first, own.worker);
    });
  }

 private:
  static Span group_from(int first) { return {first, first + column_group}; }

  /// Subtracts all earlier groups of columns from one group, in a thread's panels from `begin` on.
  static void subtract_earlier(const Kept& x, Crew::Share own, int begin, int first,
                               const Kept& l) {
    for (int earlier = 0; earlier < first; earlier += column_group)
      own.for_each(begin, [&](int panel) {
        subtract_product(x, panel, group_from(first), x, l, group_from(earlier));
      });
  }

  void factor() const {
    for (int j = 0; j < n_; ++j)
      reciprocals_[j] = problem_.least_shares.floor(j, real_part(l_.entry(j, j)));
    for (int first = 0; first < n_; first += column_group) {
      const int below = smaller((first + column_group) / height, l_.count());
      if (first > 0)
        crew_.share(l_.count(),
                    [&](Crew::Share own) { subtract_earlier(l_, own, first / height, first, l_); });
      for (int panel = first / height; panel < below; ++panel) {
        substitute(l_, panel, {first, panel * height}, l_, reciprocals_);
        factor_square(l_, panel, first, reciprocals_);
      }
      if (below == l_.count()) break;
      crew_.share(l_.count(), [&](Crew::Share own) {
        own.for_each(
            below, [&](int panel) { substitute(l_, panel, group_from(first), l_, reciprocals_); });
      });
    }
  }

  void solve(const Kept& x, Crew::Share own, bool backward) const {
    const Kept& l = backward ? flipped_ : l_;
    for (int first = 0; first < n_; first += column_group) {
      subtract_earlier(x, own, 0, first, l);
      own.for_each(0, [&](int panel) {
        substitute(x, panel, group_from(first), l, reciprocals_ + (backward ? n_ : 0));
      });
    }
  }

  /// Sets a thread's panels of `c` to -left right^H.
  void multiply(const Kept& c, Crew::Share own, const Kept& left, const Kept& right) const {
    own.for_each(0, [&](int panel) { clear(c, panel); });
    for (int first = 0; first < n_; first += column_group) {
      for (int depth = 0; depth < n_; depth += column_group)
        own.for_each(0, [&](int panel) {
          subtract_product(c, panel, group_from(first), left, right, group_from(depth));
        });
    }
  }

  /// Leaves -A^-1 in the place of L, by the sums of Factorization::invert.
  void invert() const {
    const Kept x(memory_ + offsets_.others, Kept::upper, n_, n_);
    crew_.share(x.count(), [&](Crew::Share own) {
      own.for_each(0, [&](int panel) {
        clear(x, panel);
        for (int k = panel * height; k < smaller((panel + 1) * height, n_); ++k)
          set_lane<T>(*x.at(k, k), k % Kept::width, from_real<T>(1));
      });
      solve(x, own, true);
    });
    const Kept transposed(memory_ + offsets_.flipped, Kept::upper, n_, n_);
    crew_.for_each(x.count(), [&](int panel) { flip(x, transposed, panel); });
    crew_.share(x.count(), [&](Crew::Share own) { multiply(l_, own, transposed, transposed); });
  }

  void write_matrix() const {
    const Above above = problem_.result.packed ? Above::nothing
                        : problem_.inverts()   ? Above::mirror
                                               : Above::zeros;
    const Change<T> change{false, static_cast<Real>(problem_.inverts() ? -1 : 1), taint_};
    crew_.for_each(l_.count(), [&](int panel) {
      write_lower(l_, panel, size_, change, above, matrix_at(problem_.result, m_));
    });
  }

  /// A panel's rows are the conjugates of the right-hand sides from `first` on.
  void use_factor(Index first, int worker) const {
    constexpr Crew::Share alone{0, 1, 1};
    const Operation operation = problem_.operation;
    const auto count = static_cast<int>(smaller<Index>(height, problem_.columns() - first));
    Lanes<T>* const memory = memory_ + offsets_.others + worker * offsets_.sides_size;
    const Kept x(memory, Kept::full, count, n_);
    const Kept y(memory + offsets_.sides_size / 2, Kept::full, count, n_);
    const auto rows_of = [&](const auto& sides) {
      return matrix_at(as_rows(sides, first, count), m_);
    };
    const bool conjugates = !problem_.conjugated;
    read_rows(rows_of(problem_.b), size_, conjugates, x);
    if (operation == Operation::multiply) {
      multiply(y, alone, x, l_);
      return write_rows(y, size_, {conjugates, -1}, rows_of(problem_.result));
    }
    solve(x, alone, false);
    if (operation == Operation::chi_square) return write_chi_squares(x, first);
    if (operation == Operation::solve) {
      mirror(x, y);
      solve(y, alone, true);
      mirror(y, x);
    }
    write_rows(x, size_, {conjugates, 1, taint_}, rows_of(problem_.result));
  }

  /// The conjugate, with its columns in reverse order.
  void mirror(const Kept& from, const Kept& to) const {
    for (int i = 0; i < from.rows(); i += Kept::width) {
      for (int j = 0; j < n_; ++j) *to.at(i, j) = conjugate(*from.at(i, n_ - 1 - j));
    }
  }

  void write_chi_squares(const Kept& y, Index first) const {
    for (int i = 0; i < y.rows(); i += Kept::width) {
      Lanes<T> sum{};
      for (int j = 0; j < size_; ++j) sum = add_product(sum, conjugate(*y.at(i, j)), *y.at(i, j));
      for (int k = i; k < smaller(i + Kept::width, y.rows()); ++k)
        problem_.numbers(m_, first + k) = real_part(sum)[k - i] + taint_;
    }
  }

  const Problem<T>& problem_;
  Index m_;
  int size_;
  int n_;  ///< padded
  Crew crew_;
  const Offsets<T>& offsets_;
  Lanes<T>* memory_;
  Kept l_;
  Kept flipped_;
  Real* reciprocals_;  ///< of the diagonal of L, and then of the flipped one
  Real taint_ = 0;
};

}  // namespace

template <class T>
void run_in_panels(Executor exec, const Problem<T>& problem) {
  constexpr Index on_stack = max_stack_buffer_bytes / sizeof(Lanes<T>);
  constexpr double least_share =
      1 << 21;  // multiply-adds that repay a thread's waiting for the others
  const double n = problem.order();
  const double work = n * n *
                      ((problem.factored ? 0 : n / 6) + (problem.inverts() ? n / 3 : 0) +
                       static_cast<double>(problem.columns()));
  const auto crew = static_cast<int>(std::clamp<double>(work / least_share, 1, concurrency(exec)));
  if (crew >= 2 * problem.batch() && problem.order() > max_order_without_workspace) {
    const Offsets<T> offsets(problem, crew);
    const Workspace<Lanes<T>> memory(exec, "karyon::cholesky::workspace", offsets.end);
    for (Index m = 0; m < problem.batch(); ++m)
      BlockedMatrix<T>(problem, m, {exec, crew}, offsets, memory.data()).run();
    return;
  }

  const Offsets<T> offsets(problem, 1);
  const int workers = worker_count(exec, problem.batch(), static_cast<Index>(2e4 / (work + n * n)));
  const Workspace<Lanes<T>> memory(exec, "karyon::cholesky::workspace",
                                   offsets.end > on_stack ? workers * offsets.end : 0);
  for_each_worker(exec, label, problem.batch(), workers, [&](WorkerRange own) {
    Lanes<T> stack[on_stack];
    Lanes<T>* const room =
        offsets.end > on_stack ? memory.data() + own.worker * offsets.end : stack;
    // Ragged matrices may be sorted by size, so threads take those in turn.
    const Index step = problem.ragged() ? workers : 1;
    for (Index m = problem.ragged() ? own.worker : own.begin;
         m < (problem.ragged() ? problem.batch() : own.end); m += step)
      BlockedMatrix<T>(problem, m, {exec, 1}, offsets, room).run();
  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_in_panels)

}  // namespace karyon::detail::cholesky_kernels
