// Transforms on the host, with one product in each vector lane. Every lane has the same root, so no
// butterfly shuffles anything.
#pragma once

#include <algorithm>

#include "polynomial/algorithms.hpp"
#include "polynomial/transform.hpp"

namespace karyon::detail::polynomial_kernels {

/// Consecutive rows of a View, one for each lane. Lanes past the last row repeat it.
template <class Word, int Lanes>
class LaneRows {
 public:
  LaneRows(const Strided<Word, 2>& view, Index first_row) : step_(view.stride[1]) {
    for (int lane = 0; lane < Lanes; ++lane) {
      rows_[lane] = &view(std::min(first_row + lane, view.extent[0] - 1), 0);
    }
  }

  Word& operator()(int lane, int k) const { return rows_[lane][k * step_]; }

 private:
  Word* rows_[Lanes];
  Index step_;
};

template <Direction Way, class Ring>
[[gnu::noinline]] void transform_in_memory(Ring ring, typename Ring::Point* points) {
  for (int step = 0; step < Pass::count(ring.log_size); ++step) {
    const Pass pass = pass_at<Way>(ring.log_size, step);
    for (int group = 0; group < (1 << ring.log_size) / radix; ++group) {
      transform_group_in_memory<Way>(ring, pass, group, points);
    }
  }
}

/// Replaces x by its product with the polynomial whose transform is `spectrum`.
template <class Ring>
void multiply_in_memory(Ring ring, typename Ring::Point* x, const typename Ring::Point* spectrum) {
  transform_in_memory<Direction::forward>(ring, x);
  for (int k = 0; k < 1 << ring.log_size; ++k) x[k] = ring.multiply(x[k], spectrum[k]);
  transform_in_memory<Direction::inverse>(ring, x);
}

/// How many threads should share a batch that comes in `groups` vectors of products.
inline int lane_workers(Executor exec, Index groups, int length) {
  constexpr int min_points_per_worker = 1 << 10;
  return worker_count(exec, groups, min_points_per_worker / length);
}

}  // namespace karyon::detail::polynomial_kernels
