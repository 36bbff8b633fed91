// The host convolution: block by block, it copies patches, sums, and writes.
#include <algorithm>
#include <utility>

#include "conv2d/host/sums.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

constexpr Index max_block_filters = 128;
constexpr int min_filters_in_lanes = 2 * lanes<float>;

template <class T>
KARYON_INLINE void write_row(const Images<T>& problem, const T* sums, T bias, Index count, T* row) {
  const Index step = problem.output.stride[4];
  const T alpha = problem.alpha;
  const T beta = problem.beta;
  if (step != 1) {
    for (Index q = 0; q < count; ++q) {
      const T result = alpha * sums[q] + alpha * bias;
      row[q * step] = beta == 0 ? result : result + beta * row[q * step];
    }
    return;
  }
  for (Index q = 0; q < count; q += lanes<T>) {
    const auto left = static_cast<int>(count - q);
    Vector<T> result = alpha * load_first(sums + q, left) + alpha * bias;
    if (beta != 0) result += beta * load_first(row + q, left);
    store_first(row + q, left, result);
  }
}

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

    if (channels_share_lines(problem_.output, filters))
      return write_filters_together(block, first_filter, filters);
    const T* const by_filter =
        blocking_.layer.filters_in_lanes ? turned_sums(filters) : buffers_.sums;
    for (Index k = 0; k < filters; ++k) {
      const T* const sums = by_filter + k * sums_pitch();
      const T bias = problem_.bias_of(first_filter + k);
      buffers_.places.for_each_row(
          problem_.output, blocking_.shape, block, first_filter + k,
          [&](int start, T* row) { write_row(problem_, sums + start, bias, block.count[2], row); });
    }
  }

 private:
  [[nodiscard]] Index sums_pitch() const { return blocking_.vectors * lanes<T>; }

  /// From (place, filter) to (filter, place), in the totals.
  [[nodiscard]] const T* turned_sums(Index filters) const {
    const Index pitch = blocking_.layer.block_filters;
    for (Index place = 0; place < std::ssize(buffers_.places.in_patch()); place += lanes<T>) {
      for (Index k = 0; k < filters; k += lanes<T>) {
        Vector<T> square[lanes<T>];
        KARYON_UNROLL
        for (int i = 0; i < lanes<T>; ++i)
          square[i] = load(buffers_.sums + (place + i) * pitch + k);
        transpose<T>(square);
        KARYON_UNROLL
        for (int i = 0; i < lanes<T>; ++i)
          store(buffers_.totals + (k + i) * sums_pitch() + place, square[i]);
      }
    }
    return buffers_.totals;
  }

  /// Where the filters share lines of memory, each of those is then written once.
  void write_filters_together(const Block& block, Index first_filter, Index filters) const {
    const Images<T> problem = problem_;  // which no store can change
    const bool in_lanes = blocking_.layer.filters_in_lanes;
    const Index filter_pitch = in_lanes ? 1 : sums_pitch();
    const Index place_pitch = in_lanes ? blocking_.layer.block_filters : 1;
    T bias[max_block_filters];
    for (Index k = 0; k < filters; ++k) bias[k] = problem_.bias_of(first_filter + k);
    const auto write = [&](int start, T* row) {
      for (Index q = 0; q < block.count[2]; ++q, row += problem.output.stride[4]) {
        for (Index k = 0; k < filters; ++k)
          problem.finish(buffers_.sums[k * filter_pitch + (start + q) * place_pitch], bias[k],
                         row[k * problem.output.stride[1]]);
      }
    };
    buffers_.places.for_each_row(problem.output, blocking_.shape, block, first_filter, write);
  }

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
                             sums_pitch()}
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
