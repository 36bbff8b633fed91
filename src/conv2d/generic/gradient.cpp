// The general filter gradient, and the total of any kernel's parts.
#include "conv2d/gradient.hpp"

#include "backend/spaces.hpp"
#include "conv2d/positions.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct CorrelateDirectly {
  Gradient<T> problem;
  Positions positions;

  KOKKOS_FUNCTION void operator()(Index index) const {
    double& result = problem.sums.data[index];
    const Index s = pop_digit(index, problem.columns.taps);
    const Index r = pop_digit(index, problem.rows.taps);
    const Index t = pop_digit(index, problem.planes.taps);
    Index c = pop_digit(index, problem.group_channels());
    Index k = pop_digit(index, problem.group_filters());
    const Index group = pop_digit(index, problem.groups());
    c += group * problem.group_channels();
    k += group * problem.group_filters();
    double sum = 0;
    for (Index place = index; place < positions.size(); place += problem.parts()) {
      const Position at = positions[place];
      const T* const cell = problem.cell_under(at, c, t, r, s);
      const double x = cell == nullptr ? 0 : *cell;
      sum += x * problem.output(at.n, k, at.z, at.p, at.q);
    }
    result = sum;
  }
};

/// Leaves the total in the first few parts.
struct FoldParts {
  double* sums;
  Index size;
  Index kept_size;

  KOKKOS_FUNCTION void operator()(Index first) const {
    double sum = 0;
    KARYON_UNROLL_BY(8)
    for (Index i = first; i < size; i += kept_size) sum += sums[i];
    sums[first] = sum;
  }
};

template <class T>
struct AddParts {
  FoldParts parts;
  Strided<T, 6> filter;
  T alpha;
  T beta;

  KOKKOS_FUNCTION void operator()(Index index) const {
    parts(index);
    const double result = alpha * parts.sums[index];
    T* tap = filter.data;
    for (int axis = 5; axis >= 0; --axis)
      tap += pop_digit(index, filter.extent[axis]) * filter.stride[axis];
    *tap = static_cast<T>(beta == 0 ? result : result + double{beta} * *tap);
  }
};

}  // namespace

template <class T>
void correlate_directly(Executor exec, const Gradient<T>& problem) {
  for_each_index(exec, "karyon::conv2d::correlate_directly", problem.sums.size(),
                 CorrelateDirectly<T>{problem, Positions(problem.output)});
}

template <class T>
void add_parts(Executor exec, const Gradient<T>& problem, const Strided<T, 6>& filter) {
  // One thread would wait too long for thousands of parts.
  constexpr Index max_parts = 128;
  FoldParts parts{problem.sums.data, problem.sums.size(), filter.size()};
  if (problem.parts() > max_parts) {
    const Index kept = max_parts / 2 * filter.size();
    for_each_index(exec, "karyon::conv2d::fold_parts", kept,
                   FoldParts{parts.sums, parts.size, kept});
    parts.size = kept;
  }
  for_each_index(exec, "karyon::conv2d::add_parts", filter.size(),
                 AddParts<T>{parts, filter, problem.alpha, problem.beta});
}

KARYON_INSTANTIATE(KARYON_REALS, correlate_directly)
KARYON_INSTANTIATE(KARYON_REALS, add_parts)

}  // namespace karyon::detail::conv2d_kernels
