// The host inverse: one matrix in each vector lane, whatever the layout.
#include <algorithm>

#include "cholesky/algorithms.hpp"
#include "cholesky/invert.hpp"
#include "support/workspace.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

/// Consecutive matrices, copied so that each vector holds one entry of `lanes` of them. In SOA each
/// entry is a stream of its own, and a long tile uses each cache line and page in one visit.
template <class T>
class Tile {
 public:
  static constexpr int width = lanes<T>;

  /// As many vectors of matrices as leave room in the first-level cache.
  static int groups_for(int n) {
    return std::clamp((24 << 10) / (triangle_size(n) * vector_bytes), 1, 32);
  }

  Tile(const Inversion<T>& problem, Vector<T>* storage)
      : problem_(problem), n_(problem.order()), size_(triangle_size(n_)), storage_(storage) {}

  /// N is the order where it has code of its own, and else 0.
  template <int N>
  void invert(Index first, int count) const {
    const int n = N > 0 ? N : n_;
    const int whole_groups = count / width;
    const int streamed_in = problem_.a.stride[0] == 1 ? whole_groups : 0;
    const int streamed_out = problem_.inverse.stride[0] == 1 ? whole_groups : 0;
    stream_in(first, streamed_in);
    for (int group = 0; group * width < count; ++group) {
      const Index b = first + group * width;
      const int matrices = std::min(width, count - group * width);
      Vector<T>* const entries = storage_ + group * size_;
      if (group >= streamed_in) gather(b, matrices, n, entries);
      const Vector<T> info = invert_lower<T, Vector<T>>(Triangle<Vector<T>>{entries}, n);
      for (int lane = 0; lane < matrices; ++lane)
        problem_.info(b + lane) = static_cast<int>(info[lane]);
      if (group >= streamed_out) scatter(b, matrices, n, entries);
    }
    stream_out(first, streamed_out);
  }

 private:
  void stream_in(Index first, int groups) const {
    if (groups == 0) return;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j <= i; ++j) {
        const T* from = &problem_.a(first, i, j);
        Vector<T>* to = storage_ + packed(i, j);
        for (Index group = 0, step = size_; group < groups; ++group) {
          to[group * step] = load(from + group * width);
        }
      }
    }
  }

  void stream_out(Index first, int groups) const {
    if (groups == 0) return;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) {
        const Vector<T>* from = storage_ + packed(i, j);
        T* to = &problem_.inverse(first, i, j);
        for (Index group = 0, step = size_; group < groups; ++group) {
          store(to + group * width, from[group * step]);
        }
      }
    }
  }

  /// Lanes past the last matrix repeat it.
  KARYON_INLINE void gather(Index b, int matrices, int n, Vector<T>* entries) const {
    const Strided<const T, 3> a = problem_.a;
    Index lane_offset[width];
    for (int lane = 0; lane < width; ++lane)
      lane_offset[lane] = std::min(lane, matrices - 1) * a.stride[0];
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) {
        const T* from = &a(b, i, j);
        *entries++ = make_vector<T>([&](int lane) { return from[lane_offset[lane]]; });
      }
    }
  }

  KARYON_INLINE void scatter(Index b, int matrices, int n, const Vector<T>* entries) const {
    const Strided<T, 3> inverse = problem_.inverse;
    for (int lane = 0; lane < matrices; ++lane) {
      KARYON_UNROLL
      for (int i = 0; i < n; ++i) {
        KARYON_UNROLL
        for (int j = 0; j < n; ++j) inverse(b + lane, i, j) = entries[packed(i, j)][lane];
      }
    }
  }

  Inversion<T> problem_;
  int n_;
  int size_;
  Vector<T>* storage_;
};

}  // namespace

template <class T>
void invert_in_lanes(Executor exec, const Inversion<T>& problem) {
  constexpr int min_entries_per_worker = 1 << 12;
  const int n = problem.order();
  const Index groups = ceil_div(problem.batch(), lanes<T>);
  const int workers = worker_count(exec, groups, min_entries_per_worker / (n * n * lanes<T>));
  const Index tile_groups = Tile<T>::groups_for(n);
  const Index tile_size = tile_groups * triangle_size(n);
  const Workspace<Vector<T>> tiles(exec, "karyon::cholesky::tiles", workers * tile_size);

  for_each_share(exec, "karyon::cholesky::invert_in_lanes", groups, workers, [&](Share share) {
    const Tile<T> tile(problem, tiles.data() + share.worker * tile_size);
    const Index end = std::min(share.end * lanes<T>, problem.batch());
    with_constant<0, max_unrolled_order>(n <= max_unrolled_order ? n : 0, [&](auto order) {
      for (Index first = share.begin * lanes<T>; first < end; first += tile_groups * lanes<T>) {
        tile.template invert<order>(
            first, static_cast<int>(std::min(tile_groups * lanes<T>, end - first)));
      }
    });
  });
}

template void invert_in_lanes(Executor, const Inversion<float>&);
template void invert_in_lanes(Executor, const Inversion<double>&);

}  // namespace karyon::detail::cholesky_kernels
