// A separable convolution or its adjoint, with a field in each lane: a pass for each axis, back and
// forth between two copies of the fields.
#include "conv2d/host/lane_sums.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// It sees its cells as (outer, along the axis, inner), and each is a vector.
template <class T>
struct LanePass {
  static constexpr int tile_lines = 8;

  AxisTerms table;
  Strided<const T, 1> factor;
  Index outer;
  Index length;
  Index inner;

  [[nodiscard]] double cost() const {
    return static_cast<double>(round_up(outer * inner, tile_lines)) *
           static_cast<double>(4 * table.results() + table.all_terms());
  }

  void run(const Vector<T>* from, T fill, Vector<T>* to) const {
    Index own_outer = 0;
    Index own_inner = 0;
    for (Index line = 0; line < outer * inner; line += tile_lines) {
      const Vector<T>* cells[tile_lines];
      Vector<T>* results[tile_lines];
      for (int i = 0; i < tile_lines; ++i) {  // a last tile repeats its last line
        cells[i] = from + own_outer * length * inner + own_inner;
        results[i] = to + own_outer * table.results() * inner + own_inner;
        if (line + i + 1 < outer * inner && wraps(own_inner, inner)) ++own_outer;
      }
      sum_lines(cells, fill, results);
    }
  }

  [[gnu::noinline]] void sum_lines(const Vector<T>* const* cells, T fill,
                                   Vector<T>* const* results) const {
    for (Index result = 0; result < table.results(); ++result) {
      const TermList list = table[result];
      const bool in_blocks = is_long_sum<T>(std::ssize(list.terms));
      Vector<T> sums[tile_lines];
      Vector<T> totals[tile_lines];
      KARYON_UNROLL
      for (int i = 0; i < tile_lines; ++i) sums[i] = totals[i] = Vector<T>{};
      Index room = in_blocks ? block_terms : -1;
      for (const AxisTerm& term : list.terms) {
        const T weight = factor(term.weight);
        const Index cell = (term.cell + list.shift) * inner;
        KARYON_UNROLL
        for (int i = 0; i < tile_lines; ++i)
          sums[i] +=
              weight * (term.cell == ImageAxis::constant_cell ? broadcast(fill) : cells[i][cell]);
        if (--room != 0) [[likely]]
          continue;
        room = block_terms;
        KARYON_UNROLL
        for (int i = 0; i < tile_lines; ++i) end_block(totals[i], sums[i]);
      }
      KARYON_UNROLL
      for (int i = 0; i < tile_lines; ++i)
        results[i][result * inner] = in_blocks ? totals[i] + sums[i] : sums[i];
    }
  }
};

template <class T>
class SeparableJob {
 public:
  SeparableJob(const SeparableConvolution<T>& given, Written written)
      : problem_(along_memory(given)) {
    const FieldTerms tables(problem_, written);
    const auto& extent = problem_.input.extent;
    Index outer = 1;
    Index inner = extent[2] * extent[3] * extent[4];
    for (int along = 0; along < 3; ++along) {
      most_cells_ = larger(most_cells_, static_cast<double>(outer) * static_cast<double>(inner));
      inner /= extent[2 + along];
      passes_[along] = {tables.axes[along], problem_.factors[along], outer, extent[2 + along],
                        inner};
      outer *= problem_.output.extent[2 + along];
    }
    most_cells_ = larger(most_cells_, static_cast<double>(outer));
    table_bytes_ = tables.bytes();
    table_cost_ = tables.cost_of_writing();
  }

  [[nodiscard]] LaneDeal deal(int threads) const {
    const auto& extent = problem_.output.extent;
    return cheapest_deal<T>(extent[0], extent[1], [&](const LaneDeal& own) {
      if (own.width > lanes<T> || !LaneMemory<T>::holds(table_bytes_, 2 * most_cells_, lanes<T>))
        return unfit;
      double each = 300 + cost_of_moving(own.fields_of(problem_.input, {}), own.width) +
                    cost_of_moving(own.fields_of(problem_.output, {}), own.width);
      for (const LanePass<T>& pass : passes_) each += pass.factor.extent[0] > 0 ? pass.cost() : 0;
      return table_cost_ + on_threads(tasks(own), threads, each);
    });
  }

  [[nodiscard]] static Index tasks(const LaneDeal& deal) { return deal.bundles(); }

  void run(const LaneDeal& deal, WorkerRange own, LaneMemory<T>& memory) const {
    auto passes = passes_;
    std::byte* tables = memory.bytes;
    for (LanePass<T>& pass : passes) tables = pass.table.write(tables);
    for (Index task = own.begin; task < own.end; ++task) {
      const Bundle bundle = deal.bundle(task / deal.group_sets(), task % deal.group_sets());
      copy_to_lanes(deal.fields_of(problem_.input, bundle), memory.cells_after(tables));
      auto* from = reinterpret_cast<Vector<T>*>(memory.cells_after(tables));
      auto* to = from + static_cast<Index>(most_cells_);
      T fill = problem_.fill;
      for (const LanePass<T>& pass : passes) {
        if (pass.factor.extent[0] == 0) continue;
        pass.run(from, fill, to);
        fill = filtered_constant(pass.factor, fill);
        std::swap(from, to);
      }
      write(from, deal.fields_of(problem_.output, bundle));
    }
  }

 private:
  void write(const Vector<T>* sums, const Strided<T, 5> output) const {
    const T alpha = problem_.alpha;
    const T beta = problem_.beta;
    for_each_cell(output, [&](T* first) {
      finish_lanes(alpha * *sums++ + 0, beta, first, output.stride[0], output.extent[0]);
    });
  }

  SeparableConvolution<T> problem_;
  std::array<LanePass<T>, 3> passes_;
  double most_cells_ = 0;
  Index table_bytes_ = 0;
  double table_cost_ = 0;
};

}  // namespace

template <class T>
double cost_of_passes_across_fields(const SeparableConvolution<T>& problem, Written written,
                                    int threads) {
  if (problem.input.size() == 0) return unfit;
  return SeparableJob<T>(problem, written).deal(threads).cost;
}

template <class T>
void pass_across_fields(Executor exec, const SeparableConvolution<T>& problem, Written written,
                        std::span<T> workspace) {
  run_job(exec, "karyon::conv2d::pass_across_fields", SeparableJob<T>(problem, written), workspace);
}

KARYON_INSTANTIATE(KARYON_REALS, cost_of_passes_across_fields)
KARYON_INSTANTIATE(KARYON_REALS, pass_across_fields)

}  // namespace karyon::detail::conv2d_kernels
