// The filter gradient on host vectors: inner products of a block of the output with its patch.
#include "conv2d/gradient.hpp"
#include "conv2d/host/buffers.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
class GradientWorker {
 public:
  GradientWorker(const Gradient<T>& problem, const Blocking& blocking, BlockBuffers<T>& buffers)
      : problem_(problem), blocking_(blocking), buffers_(buffers) {
    buffers.places.forget();
    buffers.terms.forget();
  }

  void add(const Block& block, const Stage& stage, Index part) {
    if (std::ranges::min(block.count) <= 0) return;
    const Index filters =
        smaller(blocking_.layer.block_filters, problem_.group_filters() - block.first_filter);
    copy_outputs(block, filters);
    copy_patch(problem_, blocking_.shape, blocking_.corner(problem_, block, stage), buffers_.patch);
    const auto terms =
        buffers_.terms.of(blocking_, stage.channels, stage.taps, problem_.sums.stride + 3);
    const auto [t, r, s] = stage.first_tap;
    double* const sums =
        &problem_.sums(part, block.group, block.first_filter, stage.first_channel, t, r, s);
    Index k = 0;
    for (; k + 4 <= filters; k += 4)
      add_tiles<4, max_tile_sums / 4 - (vector_bytes < 64)>(k, terms, sums);
    for (; k < filters; ++k) add_tiles<1, 9>(k, terms, sums);
  }

 private:
  using Mask = decltype(Vector<T>{} == Vector<T>{});

  /// The outputs take the places of the sums, and the totals say which places those are.
  void copy_outputs(const Block& block, Index filters) {
    const Index first_filter = block.group * problem_.group_filters() + block.first_filter;
    const auto for_each_row = [&](Index k, const auto& visit) {
      buffers_.places.for_each_row(problem_.output, blocking_.shape, block, first_filter + k,
                                   visit);
    };
    const Index pitch = blocking_.vectors * lanes<T>;
    const Index count = block.count[2];
    if (block.count != covered_) {
      covered_ = block.count;
      buffers_.places.cover(blocking_, covered_);
      std::fill_n(buffers_.sums, blocking_.layer.block_filters * pitch, 0);
      std::fill_n(buffers_.totals, pitch, 0);
      for_each_row(0, [&](int start, const T*) { std::fill_n(buffers_.totals + start, count, 1); });
    }
    const Index step = problem_.output.stride[4];
    if (channels_share_lines(problem_.output, filters)) {
      const ChannelCopy<T> copy{filters, problem_.output.stride[1], pitch, step};
      return for_each_row(0, [&](int start, const T* row) {
        copy(
            count, [&](Index q) { return row + q * step; }, buffers_.sums + start);
      });
    }
    for (Index k = 0; k < filters; ++k) {
      for_each_row(k, [&](int start, const T* row) {
        T* const to = buffers_.sums + k * pitch + start;
        for (Index q = 0; step != 1 && q < count; ++q) to[q] = row[q * step];
        for (Index q = 0; step == 1 && q < count; q += lanes<T>) {
          const auto left = static_cast<int>(count - q);
          store_first(to + q, left, load_first(row + q, left));
        }
      });
    }
  }

  /// A last tile with too few terms repeats one.
  template <int Filters, int Count>
  [[gnu::noinline]] void add_tiles(Index first_filter, std::span<const Term> terms,
                                   double* sums) const {
    const Index pitch = blocking_.vectors * lanes<T>;
    for (Index first = 0; first < std::ssize(terms); first += Count) {
      const Index used = smaller<Index>(Count, std::ssize(terms) - first);
      const T* cells[Count];
      KARYON_UNROLL
      for (int i = 0; i < Count; ++i)
        cells[i] = buffers_.patch + terms[first + smaller<Index>(i, used - 1)].cell;
      Vector<T> tile[Count * Filters] = {};
      const T* outputs = buffers_.sums + first_filter * pitch;
      const T* is_output = buffers_.totals;
      for (const int place : buffers_.places.in_patch()) {
        // A cell between two rows may be infinite, so a factor of 0 would not hide it.
        const Mask wanted = load(is_output) != 0;
        Vector<T> g[Filters];
        KARYON_UNROLL
        for (int k = 0; k < Filters; ++k) g[k] = load(outputs + k * pitch);
        KARYON_UNROLL
        for (int i = 0; i < Count; ++i) {
          const Vector<T> x = wanted ? load(cells[i] + place) : Vector<T>{};
          KARYON_UNROLL
          for (int k = 0; k < Filters; ++k) tile[i * Filters + k] += g[k] * x;
        }
        outputs += lanes<T>;
        is_output += lanes<T>;
      }
      KARYON_UNROLL_BY(24)
      for (int i = 0; i < Count * Filters; ++i) {
        if (i / Filters >= used) break;
        sums[(first_filter + i % Filters) * problem_.sums.stride[2] +
             terms[first + i / Filters].weight] += sum_of_lanes<T>(tile[i]);
      }
    }
  }

  const Gradient<T>& problem_;
  const Blocking& blocking_;
  BlockBuffers<T>& buffers_;
  Triple covered_{};
};

/// Few filters leave long blocks, whose lanes are seldom added up.
constexpr Index max_gradient_filters = 16;

template <class T>
std::pair<Gradient<T>, Blocking> blocked(const Gradient<T>& problem) {
  return choose_blocking(problem,
                         {problem.groups(), problem.group_filters(), problem.group_channels(),
                          smaller(problem.group_filters(), max_gradient_filters), 1, false});
}

}  // namespace

template <class T>
double cost_of_gradient_in_vectors(const Gradient<T>& problem) {
  const auto chosen = blocked(problem);
  return whole_cost(chosen.first, chosen.second);
}

template <class T>
void correlate_in_vectors(Executor exec, const Gradient<T>& problem, std::span<T> workspace) {
  const auto chosen = blocked(problem);
  const Blocking& blocking = chosen.second;
  const Index filter_sets = ceil_div(problem.group_filters(), max_gradient_filters);
  const Index place_blocks = blocking.blocks() / (filter_sets * problem.groups());
  const Index part_blocks = ceil_div(place_blocks, problem.parts());
  const std::span buffers = BlockBuffers<T>::in(workspace);
  std::fill_n(problem.sums.data, problem.sums.size(), 0);

  // No two items share a sum.
  const Index items = blocking.stages() * filter_sets * problem.groups() * problem.parts();
  for_each_worker(
      exec, "karyon::conv2d::correlate_in_vectors", items,
      smaller(worker_count(exec, items), static_cast<int>(buffers.size())), [&](WorkerRange own) {
        GradientWorker<T> worker(chosen.first, blocking, buffers[own.worker]);
        for (Index item = own.begin; item < own.end; ++item) {
          Index part = item;
          const Stage stage = blocking.stage(pop_digit(part, blocking.stages()));
          const Index first_filter = pop_digit(part, filter_sets) * max_gradient_filters;
          const Index group = pop_digit(part, problem.groups());
          const Index end = smaller((part + 1) * part_blocks, place_blocks);
          for (Index number = part * part_blocks; number < end; ++number)
            worker.add(blocking.block_of(group, first_filter, number), stage, part);
        }
      });
}

KARYON_INSTANTIATE(KARYON_REALS, cost_of_gradient_in_vectors)
KARYON_INSTANTIATE(KARYON_REALS, correlate_in_vectors)

}  // namespace karyon::detail::conv2d_kernels
