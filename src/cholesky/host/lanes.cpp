// The host kernel: one matrix in each vector lane, whatever the layout.
#include <optional>

#include "cholesky/host/moves.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

/// Factors, inverts if asked, and returns info. N is the order where it has code of its own, and
/// else 0.
template <class T, int Width, int N>
Vector<RealOf<T>, Width> factor_group(Lanes<T, Width>* slot, const Problem<T>& problem) {
  const Factorization<Lanes<T, Width>> l(slot, N > 0 ? N : problem.order());
  l.factor(problem.factored, problem.least_shares);
  const auto info = l.info();
  if (problem.inverts()) l.invert();
  return info;
}

/// Solves for the column in the slot, or else returns its chi-square.
template <class T, int Width, int N>
Vector<RealOf<T>, Width> solve_group(Lanes<T, Width>* slot, int order, bool solves) {
  const int n = N > 0 ? N : order;
  const Factorization<Lanes<T, Width>> l(slot, n);
  if (!solves) return l.chi_square(slot + Slot{n}.column());
  l.solve(slot + Slot{n}.column());
  return Vector<RealOf<T>, Width>{};
}

/// The work on one group, which moves entry by entry unless there is a faster way.
template <class T, int Width = lanes<RealOf<T>>>
class GroupWork {
 public:
  using Real = RealOf<T>;
  using Factor = Factorization<Lanes<T, Width>>;

  struct Group {
    Index first;
    int count;
    Lanes<T, Width>* slot;
  };

  explicit GroupWork(const Problem<T>& problem)
      : problem_(problem), n_(problem.order()), slot_{n_, problem.inverts()} {
    if constexpr (!is_complex<T>) {
      with_constant<0, max_unrolled_order<T>>(n_ <= max_unrolled_order<T> ? n_ : 0, [&](auto n) {
        factor_ = factor_group<T, Width, n>;
        solve_ = solve_group<T, Width, n>;
      });
    }
  }

  void read(Group group) const {
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j <= i; ++j) group.slot[Factor::place(i, j)] = get(problem_.a, group, i, j);
    }
  }

  /// Leaves a factor or an inverse in the slot, and writes all other results.
  void compute(Group group) const {
    const Vector<Real, Width> info = factor_(group.slot, problem_);
    const Vector<Real, Width> taint = Factor::taint(info);
    put(problem_.info, group, convert<Vector<int, Width>>(info));
    if (!problem_.gives_matrices()) return use_factor(group, taint);
    group.slot[slot_.spare()] = in_each_part<Lanes<T, Width>>(taint);
    if (!any(info != Vector<Real, Width>{})) return;
    for (int k = 0; k < slot_.spare(); ++k) group.slot[k] = add_to_each_part(group.slot[k], taint);
  }

  void write(Group group) const {
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) {
        const Lanes<T, Width>& entry = group.slot[slot_.place(i, j)];
        put(problem_.result, group, j > i && slot_.mirrored ? conjugate(entry) : entry, i, j);
      }
    }
  }

 private:
  KARYON_INLINE static Lanes<T, Width> get(const Strided<const T, 3>& view, Group group, int i,
                                           Index j) {
    return load_lanes<Width>(&view(group.first, i, j), view.stride[0], group.count);
  }

  template <class View, class Values, class... Indices>
  KARYON_INLINE static void put(const View& view, Group group, const Values& values,
                                Indices... indices) {
    store_lanes(&view(group.first, indices...), view.stride[0], group.count, values);
  }

  void use_factor(Group group, Vector<Real, Width> taint) const {
    const Factor l(group.slot, n_);
    if (problem_.operation == Operation::log_determinant) {
      for (int lane = 0; lane < group.count; ++lane) {
        problem_.numbers(group.first + lane, 0) =
            log_of_squared_product<Real>(n_, [&](int j) { return l.diagonal(j)[lane]; }) +
            taint[lane];
      }
    }
    Lanes<T, Width>* const x = group.slot + slot_.column();
    for (Index c = 0; c < problem_.columns(); ++c) {
      for (int i = 0; i < n_; ++i) x[i] = problem_.oriented(get(problem_.b, group, i, c));
      const Vector<Real, Width> chi_square =
          solve_(group.slot, n_, problem_.operation == Operation::solve);
      if (problem_.operation == Operation::chi_square) {
        put(problem_.numbers, group, chi_square + taint, c);
        continue;
      }
      for (int i = 0; i < n_; ++i)
        put(problem_.result, group, add_to_each_part(problem_.oriented(x[i]), taint), i, c);
    }
  }

  Problem<T> problem_;
  int n_;
  Slot slot_;
  decltype(&factor_group<T, Width, 0>) factor_ = factor_group<T, Width, 0>;
  decltype(&solve_group<T, Width, 0>) solve_ = solve_group<T, Width, 0>;
};

/// Takes whole groups of real matrices from `begin` on by the fast ways, and returns where it
/// stopped.
template <class T>
Index run_whole_groups(const Problem<T>& problem, const GroupWork<T>& work, Index begin, Index end,
                       Vector<T>* slots, int slot_count) {
  constexpr int width = lanes<T>;
  constexpr int max_streamed_groups = 8;  // more would push the slots out of the nearest cache
  const Slot slot{problem.order()};
  const Slot result_slot{problem.order(), problem.inverts()};
  const Strided<T, 3> result = problem.gives_matrices() ? problem.result : Strided<T, 3>{};
  const Squares input_squares(problem.a, slot);
  const Squares result_squares(result, result_slot);
  const Streams input_streams(problem.a, slot);
  const Streams result_streams(result, result_slot);
  const bool streams_in = input_streams.usable();
  const bool streams_out = result_streams.usable();
  const int most = streams_in || streams_out ? std::min(slot_count, max_streamed_groups) : 1;

  while (end - begin >= width) {
    const int groups = static_cast<int>(std::min<Index>(most, (end - begin) / width));
    if (streams_in) input_streams.read(begin, groups, slots);
    for (int g = 0; g < groups; ++g) {
      const typename GroupWork<T>::Group group{begin + g * width, width, slots + g * slot.size()};
      if (streams_in && result.data != problem.a.data) input_streams.prefetch_share(group.first);
      if (streams_out) result_streams.prefetch_share(group.first);
      if (!streams_in)
        input_squares.usable() ? input_squares.read(group.first, group.slot) : work.read(group);
      work.compute(group);
      if (streams_out || !problem.gives_matrices()) continue;
      result_squares.usable() ? result_squares.write(group.first, group.slot) : work.write(group);
    }
    if (streams_out) result_streams.write(begin, groups, slots);
    begin += groups * width;
  }
  return begin;
}

template <class T, int Width>
constexpr int on_stack = max_stack_buffer_bytes / sizeof(Lanes<T, Width>);

template <int Width, class T>
void run_groups(Executor exec, const Problem<T>& problem) {
  using Values = Lanes<T, Width>;
  constexpr int min_entries_per_worker = 1 << 12;
  const int n = problem.order();
  const int slot_size = Slot{n}.size();
  const Index groups = ceil_div(problem.batch(), Width);
  const int workers = worker_count(exec, groups, min_entries_per_worker / (n * n * Width));
  std::optional<Workspace<Values>> workspace;
  int slot_count = on_stack<T, Width> / slot_size;
  if (slot_count == 0) {
    constexpr int cached = (160 << 10) / sizeof(Values);
    slot_count = std::max(cached / slot_size, 1);
    workspace.emplace(exec, "karyon::cholesky::factors", workers * slot_count * slot_size);
  }

  for_each_worker(exec, "karyon::cholesky::in_lanes", groups, workers, [&](WorkerRange own) {
    Values stack[on_stack<T, Width>];
    Values* const slots =
        workspace ? workspace->data() + own.worker * slot_count * slot_size : stack;
    const GroupWork<T, Width> work(problem);
    Index first = own.begin * Width;
    const Index end = std::min(own.end * Width, problem.batch());
    if constexpr (!is_complex<T>) {
      first = run_whole_groups(problem, work, first, end, slots, slot_count);
    }
    for (; first < end; first += Width) {
      const typename GroupWork<T, Width>::Group group{
          first, static_cast<int>(std::min<Index>(Width, end - first)), slots};
      work.read(group);
      work.compute(group);
      if (problem.gives_matrices()) work.write(group);
    }
  });
}

}  // namespace

template <class T>
void run_in_lanes(Executor exec, const Problem<T>& problem) {
  constexpr int width = lanes<RealOf<T>>;
  constexpr int largest_slot = Slot{max_order_without_workspace}.size();
  // Complex matrices in the widest vectors outgrow the stack before that order.
  if constexpr (largest_slot > on_stack<T, width>) {
    static_assert(largest_slot <= on_stack<T, width / 2>);
    const int slot_size = Slot{problem.order()}.size();
    if (slot_size > on_stack<T, width> && slot_size <= largest_slot)
      return run_groups<width / 2>(exec, problem);
  }
  run_groups<width>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_in_lanes)

}  // namespace karyon::detail::cholesky_kernels
