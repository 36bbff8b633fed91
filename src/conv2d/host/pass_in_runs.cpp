// A pass of a separable filter that copies nothing. The other axes that are contiguous in both
// arrays make a run, and a run of results is the sum of a run of cells for each tap.
#include "conv2d/host/axis_terms.hpp"
#include "conv2d/host/lanes.hpp"
#include "conv2d/kernels.hpp"
#include "conv2d/separable_passes.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

constexpr int run_tile_vectors = 8;

template <class T>
struct RunSums {
  Index cell_stride;
  Strided<const T, 1> factor;
  T fill;
  T alpha;
  T beta;
  Index cells_ahead;
  Index results_ahead;

  /// In ever smaller tiles. `line` is null where another axis pads with the constant.
  template <int Vectors = run_tile_vectors>
  KARYON_INLINE void write(TermList list, const T* line, T* results, Index count,
                           Index first = 0) const {
    for (; first + Vectors * lanes<T> <= count; first += Vectors * lanes<T>)
      write_tile<Vectors>(list, line, results, first, lanes<T>);
    if (first == count) return;
    if constexpr (Vectors > 1) {
      write<Vectors / 2>(list, line, results, count, first);
    } else {
      write_tile<1>(list, line, results, first, static_cast<int>(count - first));
    }
  }

  template <int Vectors>
  KARYON_INLINE void write_tile(TermList list, const T* line, T* results, Index first,
                                int width) const {
    Vector<T> sums[Vectors] = {};
    const T* cells = results;
    for (const AxisTerm& term : list.terms) {
      const T weight = factor(term.weight);
      if (term.cell == ImageAxis::constant_cell || line == nullptr) [[unlikely]] {
        KARYON_UNROLL
        for (Vector<T>& sum : sums) sum += weight * broadcast(fill);
        continue;
      }
      cells = line + (term.cell + list.shift) * cell_stride + first;
      KARYON_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[v] += weight * load_first(cells + v * lanes<T>, width);
    }
    KARYON_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      T* const to = results + first + v * lanes<T>;
      if (v * vector_bytes % cache_line_bytes == 0) {
        prefetch_ahead(cells + v * lanes<T>, cells_ahead);
        prefetch_ahead(to, results_ahead);
      }
      finish_lanes(alpha * sums[v] + 0, beta, to, 1, width);
    }
  }
};

template <class T>
class AxisPassJob {
 public:
  AxisPassJob(const Convolution<T>& pass, int along)
      : pass_(pass),
        own_(2 + along),
        table_(pass.axis(along), pass.output.extent[own_], Written::output),
        counts_(std::to_array(pass.output.extent)) {
    const auto& stride = pass.output.stride;
    std::ranges::sort(order_, {}, [&](int axis) { return stride[axis]; });
    for (const int axis : order_) {
      if (counts_[axis] == 1) continue;
      if (axis == own_ || !continues_run(axis) || !is_inside(axis)) break;
      run_ *= std::exchange(counts_[axis], 1);
    }
    near_ = std::ranges::min(order_, {}, [&](int axis) {
      return axis == own_ ? 2 : counts_[axis] == 1 ? 1 : 0;
    });
    lines_first_ = counts_[near_] > 1 && stride[near_] < stride[own_];
    // The cells under a window stay in the cache.
    constexpr Index tile = run_tile_vectors * lanes<T>;
    const Index most = larger((64 << 10) / Index{sizeof(T)} / pass.axis(along).reach(), 4 * tile);
    piece_ = smaller(round_up(equal_part(run_, most), tile), run_);
    joins_runs_ = piece_ == run_ && continues_run(own_) && pass.axis(along).stride == 1;
    const auto part_of = [&](int axis, Index cells, Index each) {
      return equal_part(counts_[axis], larger<Index>(cells / each, 1));
    };
    lines_ = lines_first_ ? part_of(near_, most, piece_)
                          : part_of(near_, task_cells, piece_ * counts_[own_]);
    results_ = part_of(own_, task_cells, piece_ * lines_);
    tasks_ = counts_;
    tasks_[near_] = ceil_div(counts_[near_], lines_);
    tasks_[own_] = ceil_div(counts_[own_], results_);
  }

  [[nodiscard]] Index tasks() const {
    return static_cast<Index>(volume_of(tasks_)) * ceil_div(run_, piece_);
  }

  [[nodiscard]] double cost(int threads) const {
    const Index taps = pass_.taps();
    if (pass_.input.size() == 0 || !pass_.fits_32_bits() || is_long_sum<T>(taps) ||
        !LaneMemory<T>::holds(table_.bytes(), 0, 1))
      return unfit;
    const auto real = [](Index count) { return static_cast<double>(count); };
    const double all = real(table_.results());
    const double apart = joins_runs_ ? real(table_.listed_terms() / taps) : all;
    const double vectors =
        apart * real(ceil_div(piece_, lanes<T>)) + (all - apart) * real(piece_) / lanes<T>;
    const double line = vectors * real(3 + taps) + (apart + 1) * real(60 + 3 * taps);
    // About half of the wait for memory hides behind the sums.
    const double memory = cells_read(pass_) * cost_of_a_cell(pass_.input) +
                          real(pass_.output.size()) * cost_of_a_cell(pass_.output);
    return table_.cost_of_writing() + memory / 2 / threads +
           on_threads(tasks(), threads, 200 + line * real(lines_) / real(tasks_[own_]));
  }

  void run(WorkerRange own, LaneMemory<T>& memory) const {
    AxisTerms table = table_;
    table.write(memory.bytes);
    for (Index task = own.begin; task < own.end; ++task) run_task(table, task);
  }

 private:
  static constexpr Index task_cells = 1 << 13;

  void run_task(const AxisTerms& table, Index task) const {
    const auto& from = pass_.input.stride;
    const auto& to = pass_.output.stride;
    const Index first_result = next_digit(task, tasks_[own_]) * results_;
    const Index first = next_digit(task, ceil_div(run_, piece_)) * piece_;
    const Index first_line = next_digit(task, tasks_[near_]) * lines_;
    const T* cells = pass_.input.data + first;
    T* results = pass_.output.data + first;
    for (const int axis : order_) {
      if (axis == own_ || axis == near_) continue;
      const Index index = next_digit(task, tasks_[axis]);
      cells = cells_under(cells, axis_of(axis), index, from[axis]);
      results += index * to[axis];
    }

    const Index runs_ahead =
        ceil_div<Index>(1024 / sizeof(T), piece_ * (lines_first_ ? lines_ : 1));
    const RunSums<T> sums{from[own_],
                          {pass_.weights.data, {pass_.taps()}, {pass_.weights.stride[1 + own_]}},
                          pass_.fill,
                          pass_.alpha,
                          pass_.beta,
                          runs_ahead * axis_of(own_).stride * from[own_],
                          runs_ahead * to[own_]};
    const ImageAxis near = axis_of(near_);
    const Index length = smaller(piece_, run_ - first);
    const Index end_line = smaller(first_line + lines_, counts_[near_]);
    const Index end_result = smaller(first_result + results_, counts_[own_]);
    // The inner loop follows memory.
    const Index at_once = lines_first_ ? lines_ : 1;
    for (Index begin = first_line; begin < end_line; begin += at_once) {
      for (Index result = first_result, alike = 1; result < end_result; result += alike) {
        if (joins_runs_) alike = smaller(table.end_of_repeats(result), end_result) - result;
        const TermList list = table[result];
        for (Index line = begin; line < smaller(begin + at_once, end_line); ++line)
          sums.write(list, cells_under(cells, near, line, from[near_]),
                     results + line * to[near_] + result * to[own_], alike * length);
      }
    }
  }

  /// Along an axis of one tap. Null stands for the constant.
  KARYON_INLINE static const T* cells_under(const T* cells, const ImageAxis& axis, Index output,
                                            Index stride) {
    const Index cell = axis.source(axis.position(output, Index{0}));
    return cells == nullptr || cell == ImageAxis::constant_cell ? nullptr : cells + cell * stride;
  }

  [[nodiscard]] ImageAxis axis_of(int axis) const {
    return axis < 2 ? ImageAxis{.size = pass_.input.extent[axis]} : pass_.axis(axis - 2);
  }

  [[nodiscard]] bool continues_run(int axis) const {
    return pass_.input.stride[axis] == run_ && pass_.output.stride[axis] == run_;
  }

  [[nodiscard]] bool is_inside(int axis) const {
    const ImageAxis other = axis_of(axis);
    return other.stride == 1 && other.padding_before <= 0 &&
           counts_[axis] - other.padding_before <= other.size;
  }

  const Convolution<T>& pass_;
  int own_;
  AxisTerms table_;
  ConvExtents counts_;  ///< of the runs along each axis
  ConvExtents tasks_{};
  std::array<int, 5> order_{4, 3, 2, 1, 0};
  Index run_ = 1;
  int near_ = 0;              ///< the other axis that is fastest in memory, past those of a run
  bool lines_first_ = false;  ///< it is faster than the pass's own
  bool joins_runs_ = false;   ///< the results of a line are contiguous, and so are their cells
  // What a task takes of a run, and along those two axes.
  Index piece_ = 0;
  Index results_ = 0;
  Index lines_ = 0;
};

}  // namespace

template <class T>
double cost_of_pass_in_runs(const Convolution<T>& pass, int along, int threads) {
  return AxisPassJob<T>(pass, along).cost(threads);
}

template <class T>
void pass_in_runs(Executor exec, const Convolution<T>& pass, int along, std::span<T> workspace) {
  const std::span memory = LaneMemory<T>::in(workspace);
  const AxisPassJob<T> job(pass, along);
  const int threads = worker_count(exec, pass.output.size(), min_terms_per_worker / pass.taps());
  const auto workers =
      static_cast<int>(std::min<Index>({threads, std::ssize(memory), job.tasks()}));
  for_each_worker(exec, "karyon::conv2d::pass_in_runs", job.tasks(), workers,
                  [&](WorkerRange own) { job.run(own, memory[own.worker]); });
}

KARYON_INSTANTIATE(KARYON_REALS, cost_of_pass_in_runs)
KARYON_INSTANTIATE(KARYON_REALS, pass_in_runs)

}  // namespace karyon::detail::conv2d_kernels
