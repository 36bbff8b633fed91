// The convolution as explicit matrix products, a tile of patches at a time, so that Kokkos Kernels
// can hand them to the vendor's BLAS.
#include <KokkosBlas3_gemm.hpp>

#include "backend/spaces.hpp"
#include "conv2d/kernels.hpp"
#include "conv2d/long_sums.hpp"
#include "conv2d/positions.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// The positions [first, first + height) of one group. Both its matrices have a row for each.
template <class T>
struct PatchTile {
  Convolution<T> problem;
  Positions positions;
  Index group;
  Index first;
  Index height;
  T* patches;
  T* sums;
};

template <class T>
struct GatherPatches : PatchTile<T> {
  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Convolution<T>& call = this->problem;
    const Index row = pop_digit(thread, this->height);
    const Index channel = thread;
    const Position at = this->positions[this->first + row];
    T* to = this->patches + channel * call.taps() * this->height + row;
    for (Index t = 0; t < call.planes.taps; ++t) {
      for (Index r = 0; r < call.rows.taps; ++r) {
        for (Index s = 0; s < call.columns.taps; ++s, to += this->height) {
          const T* const cell =
              call.cell_under(at, this->group * call.group_channels() + channel, t, r, s);
          *to = cell == nullptr ? call.fill : *cell;
        }
      }
    }
  }
};

template <class T>
struct ScatterSums : PatchTile<T> {
  KOKKOS_FUNCTION void operator()(Index place) const {
    const Convolution<T>& call = this->problem;
    const T sum = this->sums[place];
    const Position at = this->positions[this->first + pop_digit(place, this->height)];
    const Index k = this->group * call.group_filters + place;
    call.finish(sum, call.bias_of(k), call.output(at.n, k, at.z, at.p, at.q));
  }
};

template <class T>
void multiply_tile(Executor exec, const PatchTile<T>& tile) {
  const Convolution<T>& problem = tile.problem;
  with_space(exec, [&]<class Space>(const Space& space) {
    using Device = Kokkos::Device<Space, typename Space::memory_space>;
    using Factor = Kokkos::View<const T**, Kokkos::LayoutLeft, Device, Kokkos::MemoryUnmanaged>;
    using Product = Kokkos::View<T**, Kokkos::LayoutLeft, Device, Kokkos::MemoryUnmanaged>;
    const T* const weights = problem.weights.data + tile.group * problem.weights.stride[0];
    const Index block = is_long_sum<T>(problem.terms()) ? block_terms : problem.terms();
    for (Index first = 0; first < problem.terms(); first += block) {
      const Index terms = smaller(block, problem.terms() - first);
      const Factor patches(tile.patches + first * tile.height, tile.height, terms);
      const Factor filters(weights + first * problem.group_filters, problem.group_filters, terms);
      KokkosBlas::gemm(space, "N", "T", T{1}, patches, filters, first == 0 ? T{0} : T{1},
                       Product(tile.sums, tile.height, problem.group_filters));
    }
  });
}

}  // namespace

template <class T>
void multiply_by_blas(Executor exec, const Convolution<T>& problem, T* workspace, Index size) {
  const Positions positions(problem.output);
  const Index max_height = size / (problem.terms() + problem.group_filters);
  T* const sums = workspace + max_height * problem.terms();
  for (Index group = 0; group < problem.groups(); ++group) {
    for (Index first = 0; first < positions.size(); first += max_height) {
      const Index height = smaller(max_height, positions.size() - first);
      const PatchTile<T> tile{problem, positions, group, first, height, workspace, sums};
      for_each_index(exec, "karyon::conv2d::gather_patches", height * problem.group_channels(),
                     GatherPatches<T>{tile});
      multiply_tile(exec, tile);
      for_each_index(exec, "karyon::conv2d::scatter_sums", height * problem.group_filters,
                     ScatterSums<T>{tile});
    }
  }
}

KARYON_INSTANTIATE(KARYON_REALS, multiply_by_blas)

}  // namespace karyon::detail::conv2d_kernels
