// The host convolution: block by block, it copies a patch, sums, and writes.
#include <algorithm>
#include <utility>

#include "conv2d/host/blocking.hpp"
#include "conv2d/host/sums.hpp"
#include "conv2d/kernels.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
void write_row(const Convolution<T>& problem, const T* sums, T bias, Index count, T* row) {
  const Index step = problem.output.stride[3];
  if (step != 1) {
    for (Index q = 0; q < count; ++q) problem.finish(sums[q], bias, row[q * step]);
    return;
  }
  const T alpha = problem.alpha;
  const T beta = problem.beta;
  for (Index q = 0; q < count; q += lanes<T>) {
    const auto left = static_cast<int>(count - q);
    Vector<T> result = alpha * load_first(sums + q, left) + alpha * bias;
    if (beta != 0) result += beta * load_first(row + q, left);
    store_first(row + q, left, result);
  }
}

template <class T, int PackSize>
class BlockWorker {
 public:
  BlockWorker(const Convolution<T>& problem, const Blocking& blocking, BlockBuffers<T>& buffers)
      : problem_(problem),
        blocking_(blocking),
        patch_(buffers.patch),
        sums_(buffers.sums),
        offsets_(buffers.offsets) {
    list_offsets(problem, blocking.shape, blocking.channels, offsets_);
    std::fill_n(patch_ + blocking.channels * blocking.shape.channel_size(), lanes<T>, 0);
  }

  void convolve(Corner corner, Corner next) {
    const PatchShape& shape = blocking_.shape;
    const auto& output = problem_.output;
    const Index rows = std::min(shape.rows.outputs, output.extent[2] - corner.p);
    const Index columns = std::min(shape.columns.outputs, output.extent[3] - corner.q);
    const Index filters = std::min(blocking_.filters, problem_.group_filters - corner.k);
    const Index filter = corner.group * problem_.group_filters + corner.k;
    const Index width = round_up(columns, lanes<T>);
    const bool down_columns = PackSize == 1 && suits_columns(rows, columns, width);
    for (Index c = 0; c < problem_.group_channels(); c += blocking_.channels) {
      const Index channels = std::min(blocking_.channels, problem_.group_channels() - c);
      copy_patch(problem_, shape, corner, c, channels, patch_);
      const bool last = c + channels == problem_.group_channels();
      const BlockTerms<T> terms{
          .patch = patch_,
          .offsets = offsets_,
          .terms = channels * problem_.rows.taps * problem_.columns.taps,
          .continues = c > 0,
          .weights = &problem_.weights(corner.group, corner.k / PackSize, c, 0, 0, 0),
          .sums = sums_,
          .lookahead = {last ? lines_of_patch(next, 0) : lines_of_patch(corner, c + channels),
                        last ? Prefetcher(output, corner.n, {filter, filters}, {corner.p, rows},
                                          {corner.q, columns})
                             : Prefetcher()}};
      if (down_columns) {
        SumsDownColumns<T>{terms, problem_, shape.pitch(), rows, width}.add();
      } else {
        SumsAlongRows<T, PackSize>{terms, problem_.weights.stride[1], ceil_div(filters, PackSize),
                                   blocking_.sums_pitch, (rows - 1) * shape.pitch() + columns}
            .add();
      }
    }
    const Index row_pitch = down_columns ? width : shape.pitch();
    for (Index k = 0; k < filters; ++k) {
      for (Index p = 0; p < rows; ++p) {
        write_row(problem_, sums_ + k * blocking_.sums_pitch + p * row_pitch,
                  problem_.bias_of(filter + k), columns,
                  &output(corner.n, filter + k, corner.p + p, corner.q));
      }
    }
  }

 private:
  [[nodiscard]] bool suits_columns(Index rows, Index columns, Index width) const {
    const ImageAxis& down = problem_.rows;
    const bool rows_shared = down.taps > 1 && down.stride == 1 && down.dilation == 1;
    return rows_shared && rows >= 4 && 2 * columns > width && rows * width <= buffer_size<T>;
  }

  [[nodiscard]] Prefetcher lines_of_patch(Corner corner, Index c) const {
    const auto span = [](const ImageAxis& axis, Index first, Index outputs) {
      return Span{axis.position(first, Index{0}), (outputs - 1) * axis.stride + axis.reach()};
    };
    return {problem_.input,
            corner.n,
            {corner.group * problem_.group_channels() + c,
             std::min(blocking_.channels, problem_.group_channels() - c)},
            span(problem_.rows, corner.p, blocking_.shape.rows.outputs),
            span(problem_.columns, corner.q, blocking_.shape.columns.outputs)};
  }

  const Convolution<T>& problem_;
  const Blocking& blocking_;
  T* patch_;
  T* sums_;
  std::int32_t* offsets_;
};

template <class T, int PackSize = max_vector_pack>
void convolve_blocks(Executor exec, const Convolution<T>& problem, const Blocking& blocking,
                     std::span<BlockBuffers<T>> buffers) {
  if constexpr (PackSize > 1) {
    if (problem.pack_size() < PackSize)
      return convolve_blocks<T, PackSize / 2>(exec, problem, blocking, buffers);
  }
  constexpr Index min_terms_per_worker = 1 << 16;
  const Index height = blocking.shape.rows.outputs;
  const Index width = blocking.shape.columns.outputs;
  const Index deep = ceil_div(problem.group_filters, blocking.filters);
  const Index across = ceil_div(problem.output.extent[3], width);
  const Index down = ceil_div(problem.output.extent[2], height);
  const Index blocks = problem.output.extent[0] * problem.groups() * down * across * deep;
  const Index block_terms = height * width * blocking.filters * problem.terms();
  const int wanted = worker_count(exec, blocks, min_terms_per_worker / block_terms);
  const Workspace<BlockBuffers<T>> allocated(exec, "karyon::conv2d::buffers",
                                             buffers.empty() ? wanted : 0);
  if (buffers.empty()) buffers = {allocated.data(), allocated.data() + wanted};
  const int workers = std::min(wanted, static_cast<int>(buffers.size()));
  const auto corner_of = [&](Index block) {
    Corner corner{};
    corner.k = pop_digit(block, deep) * blocking.filters;
    corner.q = pop_digit(block, across) * width;
    corner.p = pop_digit(block, down) * height;
    corner.group = pop_digit(block, problem.groups());
    corner.n = block;
    return corner;
  };
  for_each_worker(exec, "karyon::conv2d::convolve_in_vectors", blocks, workers,
                  [&](WorkerRange own) {
                    BlockWorker<T, PackSize> worker(problem, blocking, buffers[own.worker]);
                    Corner next = corner_of(own.begin);
                    for (Index block = own.begin; block < own.end; ++block) {
                      const Corner corner = std::exchange(next, corner_of(block + 1));
                      worker.convolve(corner, next);
                    }
                  });
}

}  // namespace

int vector_pack(Index filters) {
  int pack = 1;
  while (pack < filters && pack < max_vector_pack) pack *= 2;
  return pack;
}

template <class T>
Index vector_workspace_size() {
  return sizeof(BlockBuffers<T>) / sizeof(T);
}

template <class T>
void convolve_in_vectors(Executor exec, const Convolution<T>& problem, std::span<T> workspace) {
  const std::span buffers(reinterpret_cast<BlockBuffers<T>*>(workspace.data()),
                          workspace.size_bytes() / sizeof(BlockBuffers<T>));
  convolve_blocks(exec, problem, choose_blocking(problem), buffers);
}

KARYON_INSTANTIATE(KARYON_REALS, vector_workspace_size)
KARYON_INSTANTIATE(KARYON_REALS, convolve_in_vectors)

}  // namespace karyon::detail::conv2d_kernels
