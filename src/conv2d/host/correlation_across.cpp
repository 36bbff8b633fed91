// The filter gradient with a field in each lane. A tap is a sum whose weights are the outputs.
#include "conv2d/host/lane_sums.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// The input channels that a thread's memory holds beside the tables and all outputs.
template <class T>
Index channels_held(const Gradient<T>& problem, const FieldTerms& tables, const LaneDeal& deal) {
  const double room = LaneMemory<T>::cells_beside(tables.bytes(), deal.width) -
                      cells_of_each(deal.fields_of(problem.output, {}));
  const double channel = cells_of_each(sliced(problem.input, 1, 0, 1));
  return smaller(problem.group_channels(), static_cast<Index>(larger(room, 0.0) / channel));
}

template <class T>
LaneDeal deal_of(const Gradient<T>& problem, const FieldTerms& tables) {
  return cheapest_deal<T>(problem.output.extent[0], problem.groups(), [&](const LaneDeal& own) {
    const auto input = own.fields_of(problem.input, {});
    const auto output = own.fields_of(problem.output, {});
    if (channels_held(problem, tables, own) == 0) return unfit;
    const auto sums = static_cast<double>(problem.group_filters() * problem.taps());
    const double channel =
        100 + (own.across_groups ? 2 * sums * static_cast<double>(own.width) : 0) +
        1.5 * tables.cost(static_cast<int>(own.width / lanes<T>), 1, problem.group_filters());
    const double each = cost_of_moving(input, own.width) + cost_of_moving(output, own.width) +
                        static_cast<double>(problem.group_channels()) * channel;
    return tables.cost_of_writing() + static_cast<double>(own.bundles()) * each;
  });
}

template <class T>
void add_bundle(const Gradient<T>& problem, const FieldTerms& tables, const LaneDeal& deal,
                const Bundle& bundle, Index part, T* memory) {
  const auto output = copy_to_lanes(deal.fields_of(read_only(problem.output), bundle), memory);
  const auto given = deal.fields_of(problem.input, bundle);
  const Index held = channels_held(problem, tables, deal);
  Strided<const T, 5> input;
  for (Index c = 0; c < problem.group_channels(); ++c) {
    if (c % held == 0) {
      const Index count = smaller(held, problem.group_channels() - c);
      input = copy_to_lanes(sliced(given, 1, c, count), memory + output.size());
    }
    const auto add = [&](const Triple& tap, Index k, std::span<const Vector<T>> vectors) {
      double* const sum = &problem.sums(part, bundle.group, k, c, tap[0], tap[1], tap[2]);
      if (deal.across_groups) {
        for (Index lane = 0; lane < bundle.fields; ++lane)
          sum[lane * problem.sums.stride[1]] += vectors[lane / lanes<T>][lane % lanes<T>];
      } else {
        Vector<T> all{};
        for (const Vector<T>& vector : vectors) all += vector;
        *sum += sum_of_lanes<T>(all);
      }
    };
    const LaneSums<T, Vector<T>> sums{tables, sliced(input, 1, c % held, 1), output,
                                      output.stride[1], 0};
    sums.for_each_sum(problem.group_filters(), 0, problem.taps(), add);
  }
}

}  // namespace

template <class T>
double cost_of_gradient_across_fields(const Gradient<T>& problem) {
  return deal_of(problem, {problem, Written::filter}).cost;
}

template <class T>
void correlate_across_fields(Executor exec, const Gradient<T>& given, std::span<T> workspace) {
  const Gradient<T> problem = along_memory(given);
  const LaneDeal deal = deal_of(problem, {problem, Written::filter});
  const std::span memory = LaneMemory<T>::in(workspace);
  std::fill_n(problem.sums.data, problem.sums.size(), 0);

  // No two items share a sum.
  const Index items = problem.parts() * deal.group_sets();
  const auto add_items = [&](WorkerRange own) {
    FieldTerms tables(problem, Written::filter);
    T* const copies = memory[own.worker].cells_after(tables.write(memory[own.worker].bytes));
    for (Index item = own.begin; item < own.end; ++item) {
      Index part = item;
      const Index groups = pop_digit(part, deal.group_sets());
      const WorkerRange images = range_of_worker(
          static_cast<int>(part), static_cast<int>(problem.parts()), deal.image_sets());
      for (Index set = images.begin; set < images.end; ++set)
        add_bundle(problem, tables, deal, deal.bundle(set, groups), part, copies);
    }
  };
  for_each_worker(exec, "karyon::conv2d::correlate_across_fields", items,
                  smaller(worker_count(exec, items), static_cast<int>(memory.size())), add_items);
}

KARYON_INSTANTIATE(KARYON_REALS, cost_of_gradient_across_fields)
KARYON_INSTANTIATE(KARYON_REALS, correlate_across_fields)

}  // namespace karyon::detail::conv2d_kernels
