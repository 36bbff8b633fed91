// The steps of a fit around its products, on every back end.
#include "backend/spaces.hpp"
#include "volterra/regressor_value.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class W>
KOKKOS_FORCEINLINE_FUNCTION W total_of(const Products<W>& products, int leader, int column) {
  const Index parts = smaller<Index>(products.extent[0], max_summed_parts);
  W total = {};
  KARYON_UNROLL_BY(16)
  for (Index part = 0; part < parts; ++part) total = total + products(part, leader, column);
  return total;
}

template <class T>
struct WriteRowEnds {
  Chunk<T> chunk;
  RowEnds<Wide<T>> ends;

  KOKKOS_FUNCTION void operator()(Index cell) const {
    auto row = static_cast<int>(cell);
    const int time = ends.time_of(pop_digit(row, ends.row_size()));
    ends.cells[cell] = row_at(chunk, row, time);
  }
};

/// A thread has a leader and a column, and moves both on through their runs, a sample at a time.
/// The times of their inner product move back by as much. No term is ever taken off a sum, where it
/// could be far larger than those that stay.
template <class W>
struct AddToGram {
  FitTables tables;
  RowEnds<W> ends;
  Products<W> products;
  Strided<W, 2> gram;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    auto leader = static_cast<int>(thread);
    const int column = pop_digit(leader, tables.column_count);
    const FitColumn own = tables.columns[column];
    if (own.shift == 0 && own.run > leader) return;  // the same pair as another thread's
    const Run& run = tables.runs[leader];
    const int moves = smaller(run.count, tables.runs[own.run].count - own.shift);
    const auto add_term = [&](W& sum, int time) {
      sum = add_conjugate_product(sum, ends.at(leader, time), ends.at(own.run, time - own.shift));
    };
    const auto add = [&, row = run.first](int move, W sum) {
      W& entry = row >= column ? gram(row + move, column + move) : gram(column + move, row + move);
      entry = entry + (row >= column ? sum : conjugate(sum));
    };

    if (ends.length < moves) {
      for (int move = 0; move < moves; ++move) {
        W sum = {};
        for (int time = -move; time < ends.length - move; ++time) add_term(sum, time);
        add(move, sum);
      }
      return;
    }
    W heads[max_run_length];
    heads[0] = {};
    for (int move = 1; move < moves; ++move) add_term(heads[move] = heads[move - 1], -move);
    W sum = total_of(products, leader, column);
    for (int move = moves - 1, time = ends.core_length; move >= 0; --move) {
      for (; time < ends.length - move; ++time) add_term(sum, time);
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
void write_row_ends(Executor exec, const Chunk<T>& chunk, const RowEnds<Wide<T>>& ends) {
  if (ends.row_size() == 0) return;
  for_each_index(exec, "karyon::volterra::write_row_ends", Index{chunk.run_count} * ends.row_size(),
                 WriteRowEnds<T>{chunk, ends});
}

template <class W>
void add_to_gram(Executor exec, const FitTables& tables, const RowEnds<W>& ends,
                 const Products<W>& products, const Strided<W, 2>& gram) {
  for_each_index(exec, "karyon::volterra::add_to_gram",
                 Index{tables.run_count} * tables.column_count,
                 AddToGram<W>{tables, ends, products, gram});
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

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, write_row_ends)
KARYON_INSTANTIATE(KARYON_DOUBLES, add_to_gram)
KARYON_INSTANTIATE(KARYON_DOUBLES, add_residual_parts)
KARYON_INSTANTIATE(KARYON_DOUBLES, rescale_gram)

}  // namespace karyon::detail::volterra_kernels
