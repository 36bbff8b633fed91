// A convolution or its adjoint, with a field in each lane.
#include "conv2d/host/lane_sums.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct LaneWriter {
  Strided<T, 5> output;
  T alpha = 1;
  T beta = 0;
  Strided<const T, 2> bias = {};  ///< (lane, filter), or empty

  KARYON_INLINE void operator()(const Triple& at, Index filter,
                                std::span<const Vector<T>> sums) const {
    const Index apart = output.stride[0];
    for (Index v = 0, lane = 0; v < std::ssize(sums); ++v, lane += lanes<T>) {
      const Index left = output.extent[0] - lane;
      T* const first = &output(lane, filter, at[0], at[1], at[2]);
      const Vector<T> own_bias = bias.data == nullptr ? Vector<T>{}
                                 : bias.stride[0] == 0
                                     ? broadcast(bias(0, filter))
                                     : load_lanes(&bias(lane, filter), bias.stride[0], left);
      prefetch_ahead(first, results_ahead * output.stride[4]);
      finish_lanes(alpha * sums[v] + alpha * own_bias, beta, first, apart, left);
    }
  }
};

Index count_of(const Triple& results) { return results[0] * results[1] * results[2]; }

/// Fields are copied where they fit. Larger ones must be interleaved, and are read where they lie.
template <class T>
class DenseJob {
 public:
  DenseJob(const Convolution<T>& given, Written written)
      : problem_(along_memory(given)), tables_(problem_, written) {}

  [[nodiscard]] LaneDeal deal(int threads) const {
    return cheapest_deal<T>(problem_.output.extent[0], problem_.groups(), [&](const LaneDeal& own) {
      const auto input = own.fields_of(problem_.input, {});
      // With one vector of fields, each term would wait for a line of its own.
      const bool in_place = input.stride[0] == 1 && own.width > lanes<T> &&
                            LaneMemory<T>::holds(tables_.bytes(), weights(own), own.width);
      if (!problem_.fits_32_bits() || (!copies(own) && !in_place)) return unfit;
      const auto vectors = static_cast<int>(own.width / lanes<T>);
      const double moves = cost_of_moving(input, own.width) +
                           cost_of_moving(own.fields_of(problem_.output, {}), own.width);
      const double sums = static_cast<double>(problem_.packs()) *
                          tables_.cost(vectors, problem_.group_channels(),
                                       smaller(problem_.pack_size(), problem_.group_filters));
      return tables_.cost_of_writing() +
             on_threads(tasks(own), threads,
                        (moves + sums) / static_cast<double>(pieces(own)) +
                            2 * weights(own) * static_cast<double>(own.width) + 300);
    });
  }

  [[nodiscard]] Index tasks(const LaneDeal& deal) const { return deal.bundles() * pieces(deal); }

  void run(const LaneDeal& deal, WorkerRange own, LaneMemory<T>& memory) const {
    FieldTerms tables = tables_;
    T* const weights_copy = memory.cells_after(tables.write(memory.bytes));
    T* const input_copy = weights_copy + static_cast<Index>(weights(deal)) * deal.width;
    for (Index task = own.begin; task < own.end; ++task) {
      // The bundles that share lines of memory follow each other.
      Index number = task;
      const Index group_set = pop_digit(number, deal.group_sets());
      const Index near_images = deal.across_groups ? 0 : pop_digit(number, deal.image_sets());
      const auto piece = static_cast<int>(pop_digit(number, pieces(deal)));
      const Bundle bundle = deal.bundle(near_images + number, group_set);
      auto input = deal.fields_of(problem_.input, bundle);
      if (copies(deal)) input = copy_to_lanes(input, input_copy);
      const WorkerRange results =
          range_of_worker(piece, static_cast<int>(pieces(deal)), count_of(tables.results()));
      for (Index pack = 0; pack < problem_.packs(); ++pack)
        sum_pack(deal, bundle, pack, {tables, input, {}, 0, problem_.fill}, results, weights_copy);
    }
  }

 private:
  /// Those of a pack, where each lane has its own.
  [[nodiscard]] double weights(const LaneDeal& deal) const {
    const Index filters = smaller(problem_.pack_size(), problem_.group_filters);
    return deal.across_groups ? static_cast<double>(filters * problem_.terms()) : 0;
  }

  [[nodiscard]] bool copies(const LaneDeal& deal) const {
    const double cells = cells_of_each(deal.fields_of(problem_.input, {}));
    return LaneMemory<T>::holds(tables_.bytes(), cells + weights(deal), deal.width);
  }

  /// Of a field's results.
  [[nodiscard]] Index pieces(const LaneDeal& deal) const {
    return copies(deal) ? 1 : std::clamp<Index>(count_of(tables_.results()) / 256, 1, 1 << 20);
  }

  void sum_pack(const LaneDeal& deal, const Bundle& bundle, Index pack, LaneSums<T, T> sums,
                WorkerRange results, T* weights_copy) const {
    const auto& all = problem_.weights;
    const Index first = pack * problem_.pack_size();
    const Index filters = smaller(problem_.pack_size(), problem_.group_filters - first);
    LaneWriter<T> writer{sliced(deal.fields_of(problem_.output, bundle), 1, first, filters),
                         problem_.alpha, problem_.beta};
    if (const auto& bias = problem_.bias; bias.extent[0] > 0) {
      writer.bias = {
          &bias(bundle.group * problem_.group_filters + first),
          {bundle.fields, filters},
          {deal.across_groups ? problem_.group_filters * bias.stride[0] : 0, bias.stride[0]}};
    }
    sums.weights = {&all(bundle.group, pack, 0, 0, 0, 0, 0), {bundle.fields}, {all.stride[0]}};
    std::copy_n(all.extent + 2, 4, sums.weights.extent + 1);
    std::copy_n(all.stride + 2, 4, sums.weights.stride + 1);
    sums.filter_stride = all.stride[6];
    if (!deal.across_groups) return sums.for_each_sum(filters, results.begin, results.end, writer);

    LaneSums<T, Vector<T>> own{
        sums.tables, sums.cells, {}, problem_.terms() * deal.width, sums.fill};
    for (Index k = filters - 1; k >= 0; --k) {
      auto filter = sums.weights;
      filter.data += k * sums.filter_stride;
      own.weights = copy_to_lanes(filter, weights_copy + k * own.filter_stride);
    }
    own.for_each_sum(filters, results.begin, results.end, writer);
  }

  Convolution<T> problem_;
  FieldTerms tables_;
};

}  // namespace

template <class T>
double cost_across_fields(const Convolution<T>& problem, Written written, int threads) {
  if (problem.input.size() == 0) return unfit;
  return DenseJob<T>(problem, written).deal(threads).cost;
}

template <class T>
void convolve_across_fields(Executor exec, const Convolution<T>& problem, Written written,
                            std::span<T> workspace) {
  run_job(exec, "karyon::conv2d::convolve_across_fields", DenseJob<T>(problem, written), workspace);
}

KARYON_INSTANTIATE(KARYON_REALS, cost_across_fields)
KARYON_INSTANTIATE(KARYON_REALS, convolve_across_fields)

}  // namespace karyon::detail::conv2d_kernels
