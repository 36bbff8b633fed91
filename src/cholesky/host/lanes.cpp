// The host kernel: one matrix in each vector lane, whatever the layout.
#include <optional>

#include "cholesky/host/group_work.hpp"
#include "cholesky/host/moves.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

/// Takes whole groups of real matrices from `begin` on by the fast ways, and returns where it
/// stopped.
template <class T>
Index run_whole_groups(const Problem<T>& problem, const GroupWork<T>& work, Index begin, Index end,
                       Vector<T>* slots, int slot_count) {
  constexpr int width = lanes<T>;
  constexpr int max_streamed_groups = 8;  // more would push the slots out of the nearest cache
  const Slot slot{problem.order()};
  const Slot result_slot{problem.order(), problem.inverts()};
  // Whole squares and streams would overwrite what is not a ragged matrix's own.
  const Matrices<T> result =
      problem.gives_matrices() && !problem.ragged() ? problem.result : Matrices<T>{};
  const Squares input_squares(problem.a, slot);
  const Squares result_squares(result, result_slot);
  const Streams input_streams(problem.a, slot);
  const Streams result_streams(result, result_slot);
  const bool streams_in = input_streams.usable();
  const bool streams_out = result_streams.usable();
  const int most = streams_in || streams_out ? std::min(slot_count, max_streamed_groups) : 1;

  const bool passes_caches =
      result.data != problem.a.data && result_squares.can_stream((slot_count - most) * slot.size());
  StreamedCopy<T> results;

  while (end - begin >= width) {
    const int groups = static_cast<int>(std::min<Index>(most, (end - begin) / width));
    if (streams_in) input_streams.read(begin, groups, slots);
    for (int g = 0; g < groups; ++g) {
      const typename GroupWork<T>::Group group{begin + g * width, width, slots + g * slot.size()};
      if (streams_in && result.data != problem.a.data) input_streams.prefetch_share(group.first);
      if (streams_out) result_streams.prefetch_share(group.first);
      if (!streams_in)
        input_squares.usable() ? input_squares.read(group.first, group.slot, results)
                               : work.read(group);
      work.compute(group);
      if (streams_out || !problem.gives_matrices()) continue;
      if (passes_caches) {
        result_squares.stream(group.first, group.slot, slots + most * slot.size(), results);
      } else {
        result_squares.usable() ? result_squares.write(group.first, group.slot) : work.write(group);
      }
    }
    if (streams_out) result_streams.write(begin, groups, slots);
    begin += groups * width;
  }
  return begin;
}

template <class T, int Width>
constexpr int on_stack = max_stack_buffer_bytes / sizeof(Lanes<T, Width>);

template <int Width, class T>
void run_groups(Executor exec, const Problem<T>& problem) {
  using Values = Lanes<T, Width>;
  constexpr int min_entries_per_worker = 1 << 12;
  const int n = problem.order();
  const int slot_size = Slot{n}.size();
  const Index groups = ceil_div(problem.batch(), Width);
  const int workers = worker_count(exec, groups, min_entries_per_worker / (n * n * Width));
  std::optional<Workspace<Values>> workspace;
  int slot_count = on_stack<T, Width> / slot_size;
  if (slot_count == 0) {
    constexpr int cached = (160 << 10) / sizeof(Values);
    slot_count = std::max(cached / slot_size, 1);
    workspace.emplace(exec, "karyon::cholesky::factors", workers * slot_count * slot_size);
  }

  for_each_worker(exec, "karyon::cholesky::in_lanes", groups, workers, [&](WorkerRange own) {
    Values stack[on_stack<T, Width>];
    Values* const slots =
        workspace ? workspace->data() + own.worker * slot_count * slot_size : stack;
    const GroupWork<T, Width> work(problem);
    Index first = own.begin * Width;
    const Index end = std::min(own.end * Width, problem.batch());
    if constexpr (!is_complex<T>) {
      first = run_whole_groups(problem, work, first, end, slots, slot_count);
    }
    for (; first < end; first += Width) {
      const typename GroupWork<T, Width>::Group group{
          first, static_cast<int>(std::min<Index>(Width, end - first)), slots};
      work.read(group);
      work.compute(group);
      if (problem.gives_matrices()) work.write(group);
    }
  });
}

}  // namespace

template <class T>
void run_in_lanes(Executor exec, const Problem<T>& problem) {
  constexpr int width = lanes<RealOf<T>>;
  constexpr int largest_slot = Slot{max_order_without_workspace}.size();
  // Complex matrices in the widest vectors outgrow the stack before that order.
  if constexpr (largest_slot > on_stack<T, width>) {
    static_assert(largest_slot <= on_stack<T, width / 2>);
    const int slot_size = Slot{problem.order()}.size();
    if (slot_size > on_stack<T, width> && slot_size <= largest_slot)
      return run_groups<width / 2>(exec, problem);
  }
  run_groups<width>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_in_lanes)

}  // namespace karyon::detail::cholesky_kernels
