// The steps of a fit around its products, on every back end.
#include "backend/spaces.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// A thread takes `count` samples, which lie `step` apart.
template <class T>
struct MeasureSignals {
  struct value_type {  // NOLINT(readability-identifier-naming): as Kokkos names it
    SignalRange of[2];
  };

  FitSignals<T> signals;
  Index count;
  Index step;

  KOKKOS_FUNCTION void operator()(Index thread, value_type& ranges) const {
    const KeepSubnormals subnormals;
    const Index first = step == 1 ? thread * count : thread;
    const Index end = smaller(first + count * step, signals.x.extent[0]);
    value_type own;
    for (Index time = first; time < end; time += step) {
      take(widened(signals.x(time)), time, own.of[0]);
      take(widened(signals.y(time)), time, own.of[1]);
    }
    join(ranges, own);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void take(Wide<T> sample, Index time, SignalRange& range) {
    const auto take_part = [&](double part) {
      range.largest = larger(range.largest, std::fabs(part));
      if (!is_finite(part)) range.first_fault = smaller(range.first_fault, time);
    };
    take_part(real_part(sample));
    if constexpr (is_complex<T>) take_part(sample.im);
  }

  KOKKOS_FUNCTION void init(value_type& ranges) const { ranges = {}; }
  KOKKOS_FUNCTION void join(value_type& ranges, const value_type& other) const {
    for (int i = 0; i < 2; ++i) {
      ranges.of[i] = {larger(ranges.of[i].largest, other.of[i].largest),
                      smaller(ranges.of[i].first_fault, other.of[i].first_fault)};
    }
  }
};

template <class W>
KOKKOS_FORCEINLINE_FUNCTION W total_of(const Products<W>& products, int leader, int column) {
  const Index parts = smaller<Index>(products.extent[0], max_summed_parts);
  W total = {};
  KARYON_UNROLL_BY(16)
  for (Index part = 0; part < parts; ++part) total = total + products(part, leader, column);
  return total;
}

/// A thread has a leader and a column, and moves both on through their runs, a sample at a time.
/// The times of their inner product move back by as much. No term is ever taken off a sum, where it
/// could be far larger than those that stay.
template <class W>
struct AddToGram {
  Chunk<W> chunk;
  Products<W> products;
  Strided<W, 2> gram;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    auto leader = static_cast<int>(thread);
    const int column = pop_digit(leader, chunk.column_count);
    const FitColumn own = chunk.columns[column];
    if (own.shift == 0 && own.run > leader) return;  // the same pair as another thread's
    const Run& run = chunk.runs[leader];
    const int moves = smaller(run.count, chunk.runs[own.run].count - own.shift);
    const auto add_term = [&](W& sum, int time) {
      sum = add_conjugate_product(sum, chunk.read(chunk.at(leader, time)),
                                  chunk.read(chunk.at(own.run, time - own.shift)));
    };
    const auto add = [&, row = run.first](int move, W sum) {
      W& entry = row >= column ? gram(row + move, column + move) : gram(column + move, row + move);
      entry = entry + (row >= column ? sum : conjugate(sum));
    };

    if (chunk.length < moves) {
      for (int move = 0; move < moves; ++move) {
        W sum = {};
        for (int time = -move; time < chunk.length - move; ++time) add_term(sum, time);
        add(move, sum);
      }
      return;
    }
    W heads[max_run_length];
    heads[0] = {};
    for (int move = 1; move < moves; ++move) add_term(heads[move] = heads[move - 1], -move);
    W sum = total_of(products, leader, column);
    for (int move = moves - 1, time = chunk.core_length(); move >= 0; --move) {
      for (; time < chunk.length - move; ++time) add_term(sum, time);
      add(move, heads[move] + sum);
    }
  }
};

template <class W>
struct AddResidualParts {
  Products<W> products;
  W* sums;

  KOKKOS_FUNCTION void operator()(Index column) const {
    sums[column] = sums[column] + total_of(products, 0, static_cast<int>(column));
  }
};

template <class W>
struct RescaleGram {
  FitTables tables;
  FitScale change;
  Strided<W, 2> gram;

  [[nodiscard]] KOKKOS_FUNCTION int exponent_of(Index column) const {
    if (column == tables.column_count - 1) return change.y;
    return change.x * tables.runs[tables.columns[column].run].leader.degree();
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index column = pop_digit(row, tables.column_count);
    if (column > row) return;
    gram(row, column) =
        times_power_of_two(gram(row, column), exponent_of(row) + exponent_of(column));
  }
};

}  // namespace

template <class T>
std::array<SignalRange, 2> measure_signals(Executor exec, const FitSignals<T>& signals) {
  const bool on_gpu = exec.kind == Executor::Kind::device;
  const Index count = on_gpu ? 8 : 4096;
  const Index threads = ceil_div(signals.x.extent[0], count);
  typename MeasureSignals<T>::value_type ranges;
  with_space(exec, [&](const auto& space) {
    Kokkos::parallel_reduce(for_tools("karyon::volterra::measure_signals"),
                            range_policy(space, threads),
                            MeasureSignals<T>{signals, count, on_gpu ? threads : 1}, ranges);
  });
  return std::to_array(ranges.of);
}

template <class W>
void add_to_gram(Executor exec, const Chunk<W>& chunk, const Products<W>& products,
                 const Strided<W, 2>& gram) {
  for_each_index(exec, "karyon::volterra::add_to_gram", Index{chunk.run_count} * chunk.column_count,
                 AddToGram<W>{chunk, products, gram});
}

template <class W>
void add_residual_parts(Executor exec, const Products<W>& products, W* sums) {
  for_each_index(exec, "karyon::volterra::add_parts", products.extent[2],
                 AddResidualParts<W>{products, sums});
}

template <class W>
void rescale_gram(Executor exec, const FitTables& tables, FitScale from, FitScale to,
                  const Strided<W, 2>& gram) {
  if (from == to) return;
  for_each_index(exec, "karyon::volterra::rescale_gram", gram.size(),
                 RescaleGram<W>{tables, {from.x - to.x, from.y - to.y}, gram});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, measure_signals)
KARYON_INSTANTIATE(KARYON_DOUBLES, add_to_gram)
KARYON_INSTANTIATE(KARYON_DOUBLES, add_residual_parts)
KARYON_INSTANTIATE(KARYON_DOUBLES, rescale_gram)

}  // namespace karyon::detail::volterra_kernels
