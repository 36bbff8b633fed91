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

/// Fields are copied where they fit. Larger ones are read where they lie if they are interleaved,
/// or else copied some channels at a time.
template <class T>
class DenseJob {
 public:
  DenseJob(const Convolution<T>& given, Written written)
      : problem_(along_memory(given)), tables_(problem_, written) {}

  [[nodiscard]] LaneDeal deal(int threads) const {
    return cheapest_deal<T>(problem_.output.extent[0], problem_.groups(), [&](const LaneDeal& own) {
      auto input = own.fields_of(problem_.input, {});
      if (!problem_.fits_32_bits() || (!copies(own) && !suits_in_place(own))) return unfit;
      const auto vectors = static_cast<int>(own.width / lanes<T>);
      const auto parts = static_cast<double>(ceil_div(problem_.group_channels(), channels(own)));
      // In place, the channels of a cell are read together.
      const bool reads_on =
          !copies(own) && input.extent[1] > 1 && input.stride[1] < input.stride[4];
      if (reads_on) swap_axes(input, 1, 4);
      const double moves = cost_of_moving(input, own.width) +
                           parts * cost_of_moving(own.fields_of(problem_.output, {}), own.width);
      const double sums = parts * static_cast<double>(problem_.packs()) *
                          tables_.cost(vectors, channels(own),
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
    const Index all = problem_.group_channels();
    const Index some = channels(deal);
    const bool is_copied = copies(deal);
    const Index field_pieces = pieces(deal);
    T* const input_copy =
        weights_copy + static_cast<Index>(weights(deal)) / all * some * deal.width;
    for (Index task = own.begin; task < own.end; ++task) {
      // The bundles that share lines of memory follow each other.
      Index number = task;
      const Index group_set = pop_digit(number, deal.group_sets());
      const Index near_images = deal.across_groups ? 0 : pop_digit(number, deal.image_sets());
      const auto piece = static_cast<int>(pop_digit(number, field_pieces));
      const Bundle bundle = deal.bundle(near_images + number, group_set);
      const WorkerRange results =
          range_of_worker(piece, static_cast<int>(field_pieces), count_of(tables.results()));
      for (Index first = 0; first < all; first += some) {
        auto input =
            sliced(deal.fields_of(problem_.input, bundle), 1, first, smaller(some, all - first));
        if (is_copied) input = copy_to_lanes(input, input_copy);
        for (Index pack = 0; pack < problem_.packs(); ++pack)
          sum_pack(deal, bundle, pack, first, {tables, input, {}, 0, problem_.fill}, results,
                   weights_copy);
      }
    }
  }

 private:
  /// Those of a pack, where each lane has its own.
  [[nodiscard]] double weights(const LaneDeal& deal) const {
    const Index filters = smaller(problem_.pack_size(), problem_.group_filters);
    return deal.across_groups ? static_cast<double>(filters * problem_.terms()) : 0;
  }

  /// With one vector of fields, each term would wait for a line of its own.
  [[nodiscard]] bool suits_in_place(const LaneDeal& deal) const {
    return deal.fields_of(problem_.input, {}).stride[0] == 1 && deal.width > lanes<T> &&
           LaneMemory<T>::holds(tables_.bytes(), weights(deal), deal.width);
  }

  [[nodiscard]] bool holds(const LaneDeal& deal, Index count) const {
    const double all = cells_of_each(deal.fields_of(problem_.input, {})) + weights(deal);
    const double each = all / static_cast<double>(problem_.group_channels());
    return LaneMemory<T>::holds(tables_.bytes(), each * static_cast<double>(count), deal.width);
  }

  /// Those that are summed at once. Each part is rounded, so there are few.
  [[nodiscard]] Index channels(const LaneDeal& deal) const {
    constexpr int most_parts = 8;
    const Index all = problem_.group_channels();
    if (suits_in_place(deal)) return all;
    for (int parts = 1; parts <= most_parts; ++parts) {
      if (holds(deal, ceil_div(all, parts))) return ceil_div(all, parts);
    }
    return all;
  }

  [[nodiscard]] bool copies(const LaneDeal& deal) const { return holds(deal, channels(deal)); }

  /// Of a field's results.
  [[nodiscard]] Index pieces(const LaneDeal& deal) const {
    return copies(deal) ? 1 : std::clamp<Index>(count_of(tables_.results()) / 256, 1, 1 << 20);
  }

  void sum_pack(const LaneDeal& deal, const Bundle& bundle, Index pack, Index first_channel,
                LaneSums<T, T> sums, WorkerRange results, T* weights_copy) const {
    const auto all = sliced(problem_.weights, 2, first_channel, sums.cells.extent[1]);
    const Index first = pack * problem_.pack_size();
    const Index filters = smaller(problem_.pack_size(), problem_.group_filters - first);
    LaneWriter<T> writer{sliced(deal.fields_of(problem_.output, bundle), 1, first, filters),
                         problem_.alpha, first_channel == 0 ? problem_.beta : 1};
    if (const auto& bias = problem_.bias; bias.extent[0] > 0 && first_channel == 0) {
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
        sums.tables, sums.cells, {}, all.extent[2] * problem_.taps() * deal.width, sums.fill};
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
