// GPU transforms too long for scratch: each pass is a kernel of its own, from one buffer to
// another.
//
// A Job gives Point, ring(polynomial), skips(polynomial), and read and write(polynomial, first,
// step, x) for the points first + k step that the transform takes and leaves.
#pragma once

#include "polynomial/transform.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::polynomial_kernels {

/// Long transforms take as many polynomials at once as keep their buffers in a second-level cache.
inline constexpr Index cached_bytes = Index{32} << 20;

template <Direction Way, class Job>
struct ApplyPass {
  using Point = typename Job::Point;

  Job job;
  int log_size;
  Pass pass;
  const Point* from;  // null for the first pass
  Point* to;          // null for the last

  KOKKOS_FUNCTION void operator()(Index index) const {
    const int groups = 1 << (log_size - 3);
    const int group = static_cast<int>(index) & (groups - 1);
    const auto polynomial = static_cast<int>(index >> (log_size - 3));
    if (job.skips(polynomial)) return;
    const auto place = [&](bool below, int k) {
      return (Index{polynomial} << log_size) +
             (below ? pass.first_below(group) + pass.offset_below(k, log_size)
                    : group + k * groups);
    };

    Point x[radix];
    if (from == nullptr) {
      job.read(polynomial, group, groups, x);
      if constexpr (Way == Direction::inverse) reverse_group(x);
    } else {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = from[place(Way == Direction::inverse, k)];
    }
    transform_group<Way>(job.ring(polynomial), pass, pass.node(group), x);
    if (to == nullptr) {
      if constexpr (Way == Direction::forward) reverse_group(x);
      job.write(polynomial, group, groups, x);
    } else {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) to[place(Way == Direction::forward, k)] = x[k];
    }
  }
};

/// `buffers` has room for all the points twice.
template <Direction Way, class Job>
void transform_in_passes(Executor exec, const Job& job, int log_size, Index polynomials,
                         typename Job::Point* buffers) {
  const Index points = polynomials << log_size;
  const int passes = Pass::count(log_size);
  const auto buffer = [&](int step) {
    return step == 0 || step == passes ? nullptr : buffers + step % 2 * points;
  };
  for (int step = 0; step < passes; ++step) {
    for_each_device_index(exec, Job::label, points / radix,
                          ApplyPass<Way, Job>{job, log_size, Pass::at<Way>(log_size, step),
                                              buffer(step), buffer(step + 1)});
  }
}

}  // namespace karyon::detail::polynomial_kernels
