// The host convolution: patch by patch, with vectors running along the rows.
#include <algorithm>

#include "conv2d/algorithms.hpp"
#include "conv2d/host_patch.hpp"
#include "support/workspace.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// One row of outputs for one pack of filters.
template <class T, int PackSize>
struct OutputRow {
  const T* cells;
  const std::int32_t* offsets;
  const T* weights;
  Index terms;
  Strided<T, 2> output;  // (filters of the pack that exist, columns)

  /// Sums from column q on, Vectors at a time while that many are needed, then in smaller steps.
  template <int Vectors>
  void sum_from(Index q) const {
    for (; q + (Vectors - 1) * lanes<T> < output.extent[1]; q += Vectors * lanes<T>) {
      Vector<T> tile[PackSize][Vectors];
      sum_tile(cells + q, tile);
      for (int k = 0; k < std::min<Index>(PackSize, output.extent[0]); ++k) write(k, q, tile[k]);
    }
    if constexpr (Vectors > 1) sum_from<(Vectors + 1) / 2>(q);
  }

  /// Kept out of line, so that its sums have every register to themselves.
  template <int Vectors>
  [[gnu::noinline]] void sum_tile(const T* corner, Vector<T> (&tile)[PackSize][Vectors]) const {
    Vector<T> sums[PackSize][Vectors] = {};
    for (Index term = 0; term < terms; ++term) {
      Vector<T> x[Vectors];
      KARYON_UNROLL
      for (int v = 0; v < Vectors; ++v) x[v] = load(corner + offsets[term] + v * lanes<T>);
      KARYON_UNROLL
      for (int k = 0; k < PackSize; ++k) {
        KARYON_UNROLL
        for (int v = 0; v < Vectors; ++v) sums[k][v] += weights[term * PackSize + k] * x[v];
      }
    }
    KARYON_UNROLL
    for (int i = 0; i < PackSize * Vectors; ++i)
      tile[i / Vectors][i % Vectors] = sums[i / Vectors][i % Vectors];
  }

  template <int Vectors>
  void write(int k, Index q, const Vector<T> (&sums)[Vectors]) const {
    const Index count = std::min<Index>(output.extent[1] - q, Vectors * lanes<T>);
    if (output.stride[1] == 1 && count == Vectors * lanes<T>) {
      for (int v = 0; v < Vectors; ++v) store(&output(k, q) + v * lanes<T>, sums[v]);
    } else {
      for (Index i = 0; i < count; ++i) output(k, q + i) = sums[i / lanes<T>][i % lanes<T>];
    }
  }
};

template <int PackSize, class T>
void convolve_patch(const Convolution<T>& problem, const PatchShape& shape, Corner corner,
                    const T* patch, const std::int32_t* offsets, const T* packed) {
  // 12 or 8 independent sums cover the latency of the multiply-add, and fit in 16 registers.
  constexpr int vectors = PackSize == wide_pack ? 3 : 8;
  const auto& output = problem.output;
  const Index rows = std::min(shape.output_rows, output.extent[2] - corner.p);
  const Index columns = std::min(shape.output_columns, output.extent[3] - corner.q);
  const Index packs = packs_per_group(problem);
  const Index filters = problem.group_filters();
  for (Index p = 0; p < rows; ++p) {
    for (Index pack = 0; pack < packs; ++pack) {
      const OutputRow<T, PackSize> row{
          patch + p * problem.rows.stride * shape.row_size(),
          offsets,
          packed + (corner.group * packs + pack) * problem.terms() * PackSize,
          problem.terms(),
          {&output(corner.n, corner.group * filters + pack * PackSize, corner.p + p, corner.q),
           {filters - pack * PackSize, columns},
           {output.stride[1], output.stride[3]}}};
      row.template sum_from<vectors>(0);
    }
  }
}

}  // namespace

template <class T>
bool convolve_in_vectors(Executor exec, const Convolution<T>& problem) {
  constexpr double max_patch_cells = 0x1p24 / sizeof(T);  // reached by vast strides or dilations
  constexpr Index min_terms_per_worker = 1 << 16;
  const PatchShape shape = choose_patch(problem);
  if (shape.cells() > max_patch_cells) return false;

  const Index down = ceil_div(problem.output.extent[2], shape.output_rows);
  const Index across = ceil_div(problem.output.extent[3], shape.output_columns);
  const Index patches = problem.output.extent[0] * problem.groups * down * across;
  const Index patch_terms =
      shape.output_rows * shape.output_columns * problem.group_filters() * problem.terms();
  const int workers = worker_count(exec, patches, min_terms_per_worker / patch_terms);
  const Workspace<T> packed(exec, "karyon::conv2d::packed_filter", packed_filter_size(problem));
  const Workspace<T> buffers(exec, "karyon::conv2d::patches", workers * shape.size());
  const Workspace<std::int32_t> offsets(exec, "karyon::conv2d::term_offsets", problem.terms());
  pack_filter(exec, problem, packed.data());
  list_offsets(problem, shape, offsets.data());

  const auto convolve =
      pack_size(problem) == wide_pack ? convolve_patch<wide_pack, T> : convolve_patch<1, T>;
  for_each_share(exec, "karyon::conv2d::convolve_in_vectors", patches, workers, [&](Share share) {
    T* const patch = buffers.data() + share.worker * shape.size();
    for (Index index = share.begin; index < share.end; ++index) {
      Index rest = index;
      Corner corner{};
      corner.q = pop_digit(rest, across) * shape.output_columns;
      corner.p = pop_digit(rest, down) * shape.output_rows;
      corner.group = pop_digit(rest, problem.groups);
      corner.n = rest;
      copy_patch(problem, shape, corner, patch);
      convolve(problem, shape, corner, patch, offsets.data(), packed.data());
    }
  });
  return true;
}

template bool convolve_in_vectors(Executor, const Convolution<float>&);
template bool convolve_in_vectors(Executor, const Convolution<double>&);

}  // namespace karyon::detail::conv2d_kernels
