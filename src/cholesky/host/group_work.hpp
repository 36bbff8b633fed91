// What a host thread does with one group of matrices in its vector lanes.
#pragma once

#include <span>

#include "cholesky/host/lanes.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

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

/// Changes the column in the slot as the operation says, or else returns its chi-square.
template <class T, int Width, int N>
Vector<RealOf<T>, Width> solve_group(Lanes<T, Width>* slot, int order, Operation operation) {
  const int n = N > 0 ? N : order;
  const Factorization<Lanes<T, Width>> l(slot, n);
  Lanes<T, Width>* const x = slot + Slot{n}.column();
  if (operation == Operation::multiply) {
    l.multiply(x);
  } else {
    l.whiten(x);
  }
  if (operation == Operation::solve) l.substitute_backward(x);
  return operation == Operation::chi_square ? l.sum_of_squares(x) : Vector<RealOf<T>, Width>{};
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
    const Sizes sizes = sizes_of(group);
    if (problem_.ragged()) pad_with_identity(group.slot, sizes);
    if (problem_.updates()) return update(group, sizes);
    if (problem_.operation == Operation::multiply) return use_factor(group, sizes, Reals{});
    const Reals info = factor_(group.slot, problem_);
    const Reals taint = Factor::taint(info);
    put_info(group, sizes, info);
    if (!problem_.gives_matrices()) return use_factor(group, sizes, taint);
    group.slot[slot_.spare()] = in_each_part<Lanes<T, Width>>(taint);
    if (!any(info != Reals{})) return;
    for (int k = 0; k < slot_.spare(); ++k) group.slot[k] = add_to_each_part(group.slot[k], taint);
  }

  void write(Group group) const {
    if (problem_.ragged()) return write_within(group, sizes_of(group), problem_.result.packed);
    write_whole(group, problem_.result.packed);
  }

 private:
  using Reals = Vector<Real, Width>;
  /// The rows of each lane's matrix that count.
  using Sizes = Reals;

  [[nodiscard]] Sizes sizes_of(Group group) const {
    if (!problem_.ragged()) return Reals{} + static_cast<Real>(n_);
    return make_vector<Real, Width>(
        [&](int lane) { return problem_.size_of(group.first + std::min(lane, group.count - 1)); });
  }

  /// The values where a lane has the row, and else `other`.
  KARYON_INLINE static Lanes<T, Width> within(Sizes sizes, int row, const Lanes<T, Width>& values,
                                              Real other) {
    const auto inside = sizes > static_cast<Real>(row);
    if constexpr (is_complex<T>) {
      return {inside ? values.re : Reals{} + other, inside ? values.im : Reals{}};
    } else {
      return inside ? values : Reals{} + other;
    }
  }

  void pad_with_identity(Lanes<T, Width>* slot, Sizes sizes) const {
    const Factor l(slot, n_);
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j <= i; ++j) l(i, j) = within(sizes, i, l(i, j), i == j ? 1 : 0);
    }
  }

  template <class View>
  KARYON_INLINE static Lanes<T, Width> get(const View& view, Group group, int i, Index j) {
    return load_lanes<Width>(&view(group.first, i, j), view.stride[0], group.count);
  }

  /// Writes the lanes that have `row`, the first of which goes to `to`. Row -1 is in every matrix
  /// of a good size.
  template <class Entry, class Values>
  KARYON_INLINE static void put(Entry& to, Index stride, Group group, const Sizes* sizes, int row,
                                const Values& values) {
    if (sizes == nullptr) return store_lanes(&to, stride, group.count, values);
    Entry entries[Width];
    store_lanes(entries, 1, Width, values);
    for (int lane = 0; lane < group.count; ++lane)
      *((*sizes)[lane] > row ? &to + lane * stride : entries + lane) = entries[lane];
  }

  [[nodiscard]] const Sizes* if_ragged(const Sizes& sizes) const {
    return problem_.ragged() ? &sizes : nullptr;
  }

  void put_info(Group group, Sizes sizes, Reals info) const {
    store_lanes(&problem_.info(group.first), problem_.info.stride[0], group.count,
                convert<Vector<int, Width>>(sizes < 0 ? sizes : info));
  }

  void write_whole(Group group, bool lower_only) const {
    const Matrices<T>& result = problem_.result;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < (lower_only ? i + 1 : n_); ++j) {
        const Lanes<T, Width>& entry = group.slot[slot_.place(i, j)];
        store_lanes(&result(group.first, i, j), result.stride[0], group.count,
                    j > i && slot_.mirrored ? conjugate(entry) : entry);
      }
    }
  }

  /// Writes row i with column i, in the lanes that have them.
  void write_within(Group group, Sizes sizes, bool lower_only) const {
    const Matrices<T> result = problem_.result;
    const Slot slot = slot_;
    for (int i = 0; i < n_; ++i) {
      int own[Width];
      int count = 0;
      for (int lane = 0; lane < group.count; ++lane) {
        own[count] = lane;
        count += sizes[lane] > i ? 1 : 0;
      }
      for (const int lane : std::span(own, count)) {
        const Index item = group.first + lane;
        for (int j = 0; j <= i; ++j)
          result(item, i, j) = lane_of<T>(group.slot[Factor::place(i, j)], lane);
        for (int j = 0; j < i && !lower_only; ++j) {
          const T entry = lane_of<T>(group.slot[slot.place(j, i)], lane);
          result(item, j, i) = slot.mirrored ? conjugate(entry) : entry;
        }
      }
    }
  }

  Lanes<T, Width>* read_column(Group group, Sizes sizes, Index c) const {
    Lanes<T, Width>* const x = group.slot + slot_.column();
    for (int i = 0; i < n_; ++i)
      x[i] = within(sizes, i, problem_.oriented(get(problem_.b, group, i, c)), 0);
    return x;
  }

  void update(Group group, Sizes sizes) const {
    const Factor l(group.slot, n_);
    l.update(read_column(group, sizes, 0), problem_.downdates(), problem_.least_shares);
    const Reals info = l.info();
    put_info(group, sizes, info);
    if (!problem_.ragged() && !any(info != Reals{})) return write_whole(group, true);
    write_within(group, info == Reals{} ? sizes : Reals{}, true);
  }

  void use_factor(Group group, Sizes sizes, Reals taint) const {
    const Factor l(group.slot, n_);
    const Strided<Real, 2>& numbers = problem_.numbers;
    const Strided<T, 3>& result = problem_.result;
    for (int lane = 0; problem_.operation == Operation::log_determinant && lane < group.count;
         ++lane) {
      if (sizes[lane] >= 0)
        numbers(group.first + lane, 0) =
            log_of_squared_product<Real>(n_, [&](int j) { return l.diagonal(j)[lane]; }) +
            taint[lane];
    }
    for (Index c = 0; c < problem_.columns(); ++c) {
      const Lanes<T, Width>* const x = read_column(group, sizes, c);
      const Reals chi_square = solve_(group.slot, n_, problem_.operation);
      if (problem_.operation == Operation::chi_square) {
        put(numbers(group.first, c), numbers.stride[0], group, if_ragged(sizes), -1,
            chi_square + taint);
        continue;
      }
      for (int i = 0; i < n_; ++i)
        put(result(group.first, i, c), result.stride[0], group, if_ragged(sizes), i,
            add_to_each_part(problem_.oriented(x[i]), taint));
    }
  }

  Problem<T> problem_;
  int n_;
  Slot slot_;
  decltype(&factor_group<T, Width, 0>) factor_ = factor_group<T, Width, 0>;
  decltype(&solve_group<T, Width, 0>) solve_ = solve_group<T, Width, 0>;
};

}  // namespace karyon::detail::cholesky_kernels
