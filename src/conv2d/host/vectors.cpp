// The host convolution: block by block, it copies patches, sums, and writes.
#include <algorithm>
#include <utility>

#include "conv2d/host/block_writer.hpp"
#include "conv2d/host/sums.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

constexpr int min_filters_in_lanes = 2 * lanes<float>;

template <class T>
class BlockWorker {
 public:
  BlockWorker(const Convolution<T>& problem, const Blocking& blocking, BlockBuffers<T>& buffers)
      : problem_(problem), blocking_(blocking), buffers_(buffers) {
    buffers.places.forget();
    buffers.terms.forget();
  }

  void convolve(const Block& block, const Block& next) {
    if (std::ranges::min(block.count) <= 0) return;
    buffers_.places.cover(blocking_, block.count);
    const Index filters =
        std::min(blocking_.layer.block_filters, problem_.group_filters - block.first_filter);
    const Index first_filter = block.group * problem_.group_filters + block.first_filter;
    const bool in_blocks = is_long_sum<T>(problem_.terms());
    if (in_blocks) for_each_sum(filters, [](Vector<T>& total, Vector<T>&) { total = Vector<T>{}; });

    const Index stages = blocking_.stages();
    Stage coming = blocking_.stage(0);
    for (Index number = 0, terms = 0; number < stages; ++number) {
      const bool last = number + 1 == stages;
      const Stage stage = std::exchange(coming, blocking_.stage(last ? 0 : number + 1));
      copy_patch(problem_, blocking_.shape, blocking_.corner(problem_, block, stage),
                 buffers_.patch);
      add_stage(block, stage, number > 0, filters,
                {lines_of_patch(last ? next : block, coming),
                 last ? lines_of_outputs(block, {first_filter, filters}) : Prefetcher()});
      terms += stage.channels * stage.taps[0] * stage.taps[1] * stage.taps[2];
      if (!in_blocks || terms < block_terms || last) continue;
      for_each_sum(filters, [](Vector<T>& total, Vector<T>& sum) { end_block(total, sum); });
      terms = 0;
    }
    if (in_blocks) for_each_sum(filters, [](Vector<T>& total, Vector<T>& sum) { sum += total; });

    BlockWriter<T>(problem_, blocking_, buffers_).write(block, first_filter, filters);
  }

 private:
  void add_stage(const Block& block, const Stage& stage, bool continues, Index filters,
                 const Lookahead& lookahead) {
    const auto& weights = problem_.weights;
    const Index pack = problem_.pack_size();
    const auto [t, r, s] = stage.first_tap;
    Triple listed = stage.taps;
    if (blocking_.down_columns) listed[1] = 1;
    const StageTerms<T> terms{
        buffers_.patch,
        buffers_.terms.of(blocking_, stage.channels, listed, weights.stride + 2),
        continues,
        &weights(block.group, block.first_filter / pack, stage.first_channel, t, r, s, 0),
        std::countr_zero(static_cast<unsigned>(pack)),
        weights.stride[1],
        buffers_.sums,
        lookahead};
    if (blocking_.down_columns) {
      return SumsDownColumns<T>{terms, blocking_.shape, block.count, stage.taps[1],
                                weights.stride[4]}
          .add();
    }
    if (blocking_.layer.filters_in_lanes) {
      return SumsAcrossFilters<T>{terms, buffers_.places.in_patch(), filters,
                                  blocking_.layer.block_filters}
          .add();
    }
    constexpr int most = std::countr_zero(unsigned{max_vector_pack});
    with_constant<0, most>(smaller(terms.pack_bits, most), [&](auto bits) {
      constexpr int size = 1 << bits();
      SumsAlongRows<T, size>{terms, buffers_.places.in_patch(), ceil_div(filters, size),
                             blocking_.vectors * lanes<T>}
          .add();
    });
  }

  template <class Visit>
  void for_each_sum(Index filters, const Visit& visit) {
    auto* const totals = reinterpret_cast<Vector<T>*>(buffers_.totals);
    auto* const sums = reinterpret_cast<Vector<T>*>(buffers_.sums);
    const Index places = std::ssize(buffers_.places.in_patch());
    const auto [rows, pitch, used] =
        blocking_.layer.filters_in_lanes
            ? Triple{places, blocking_.layer.block_filters / lanes<T>, ceil_div(filters, lanes<T>)}
            : Triple{filters, blocking_.vectors, places};
    for (Index first = 0; first < rows * pitch; first += pitch) {
      for (Index i = first; i < first + used; ++i) visit(totals[i], sums[i]);
    }
  }

  [[nodiscard]] Prefetcher lines_of_patch(const Block& block, const Stage& stage) const {
    const PatchCorner corner = blocking_.corner(problem_, block, stage);
    const auto span = [&](int along) {
      const PatchAxis& axis = blocking_.shape.axis(along);
      return Span{corner.position[along], axis.length * axis.phases,
                  axis.phases > 1 ? axis.phase_step : axis.cell_step};
    };
    return {problem_.input,
            block.n,
            {Span{corner.first_channel, corner.channels}, span(0), span(1), span(2)}};
  }

  [[nodiscard]] Prefetcher lines_of_outputs(const Block& block, Span filters) const {
    const auto span = [&](int along) {
      return Span{block.first[along], block.count[along], blocking_.shape.axis(along).output_step};
    };
    return {problem_.output, block.n, {filters, span(0), span(1), span(2)}};
  }

  const Convolution<T>& problem_;
  const Blocking& blocking_;
  BlockBuffers<T>& buffers_;
};

template <class T>
std::pair<Convolution<T>, Blocking> blocked(const Convolution<T>& problem, int threads) {
  // A small image leaves room for the sums of more filters, which then share its patches.
  const Index places =
      problem.output.size() / (problem.output.extent[0] * problem.output.extent[1]);
  const bool is_small = max_block_filters * (places + places / 4) <= buffer_size<T>;
  const Index most = is_small ? max_block_filters : max_block_filters / 2;
  const Index pack = problem.pack_size();
  BlockedLayer layer{problem.groups(),
                     problem.group_filters,
                     problem.group_channels(),
                     pack * equal_part(problem.packs(), most / pack),
                     threads,
                     pack == 1};
  const auto along_rows = choose_blocking(problem, layer);
  if (problem.group_filters < min_filters_in_lanes || pack < lanes<T>) return along_rows;
  layer.filters_in_lanes = true;
  const auto across = choose_blocking(problem, layer);
  return across.second.cost < along_rows.second.cost ? across : along_rows;
}

}  // namespace

int vector_pack(Index filters) {
  if (filters >= min_filters_in_lanes) return lanes<float>;
  int pack = 1;
  while (pack < filters && pack < max_vector_pack) pack *= 2;
  return pack;
}

template <class T>
Index vector_workspace_size() {
  return sizeof(BlockBuffers<T>) / sizeof(T);
}

template <class T>
double cost_in_vectors(const Convolution<T>& problem, int threads) {
  const auto chosen = blocked(problem, threads);
  return whole_cost(chosen.first, chosen.second) / threads;
}

template <class T>
void convolve_in_vectors(Executor exec, const Convolution<T>& problem, std::span<T> workspace) {
  const std::span buffers = BlockBuffers<T>::in(workspace);
  const int threads =
      std::min(static_cast<int>(buffers.size()),
               worker_count(exec, problem.output.size(), min_terms_per_worker / problem.terms()));
  const auto chosen = blocked(problem, threads);
  const Blocking& blocking = chosen.second;
  const Index blocks = blocking.blocks();
  for_each_worker(exec, "karyon::conv2d::convolve_in_vectors", blocks,
                  static_cast<int>(smaller<Index>(threads, blocks)), [&](WorkerRange own) {
                    BlockWorker<T> worker(chosen.first, blocking, buffers[own.worker]);
                    Block next = blocking.block(own.begin);
                    for (Index number = own.begin; number < own.end; ++number) {
                      const Block block = std::exchange(next, blocking.block(number + 1));
                      worker.convolve(block, next);
                    }
                  });
}

KARYON_INSTANTIATE(KARYON_REALS, vector_workspace_size)
KARYON_INSTANTIATE(KARYON_REALS, cost_in_vectors)
KARYON_INSTANTIATE(KARYON_REALS, convolve_in_vectors)

}  // namespace karyon::detail::conv2d_kernels
