#include "histogram/totals.hpp"

#include "histogram/algorithms.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class Value>
struct Clear {
  Totals<Value> totals;
  Index rows;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index row = 0;
    if (rows > 1) {  // neighbouring threads take neighbouring counts
      const bool rows_first = totals.row_stride < totals.stride[2];
      const Index digit = pop_digit(i, rows_first ? rows : Index{totals.cells});
      row = rows_first ? digit : i;
      i = rows_first ? i : digit;
    }
    for (int plane = 0; plane < planes_of<Value>; ++plane) {
      totals(plane, row, static_cast<Cell>(i)) = 0;
    }
  }
};

template <class Value>
struct AddTotals {
  Totals<Value> to;
  Totals<Value> from;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto cell = static_cast<Cell>(i);
    for (int plane = 0; plane < planes_of<Value>; ++plane)
      to(plane, 0, cell) += from(plane, 0, cell);
  }
};

template <class Value>
struct Drain {
  Totals<Value> to;
  Value* partial;
  Index pitch;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Value value = partial[i];
    if (value == 0) return;
    partial[i] = 0;
    i %= pitch;
    const auto cell = static_cast<Cell>(pop_digit(i, to.cells));
    Kokkos::atomic_add(&to(static_cast<int>(i), 0, cell), value);
  }
};

}  // namespace

template <class Value>
void clear(Executor exec, const Totals<Value>& totals, Index rows) {
  for_each_index(exec, "karyon::histogram::clear", rows * totals.cells, Clear<Value>{totals, rows});
}

template <class Value>
void add_totals(Executor exec, const Totals<Value>& to, const Totals<Value>& from) {
  for_each_index(exec, "karyon::histogram::merge", to.cells, AddTotals<Value>{to, from});
}

template <class Value>
void drain(Executor exec, const Totals<Value>& to, std::span<Value> copies, Index pitch) {
  for_each_index(exec, "karyon::histogram::collect", std::ssize(copies),
                 Drain<Value>{to, copies.data(), pitch});
}

template void clear(Executor, const Totals<std::uint64_t>&, Index);
template void clear(Executor, const Totals<double>&, Index);
template void add_totals(Executor, const Totals<std::uint64_t>&, const Totals<std::uint64_t>&);
template void add_totals(Executor, const Totals<double>&, const Totals<double>&);
template void drain(Executor, const Totals<std::uint64_t>&, std::span<std::uint64_t>, Index);
template void drain(Executor, const Totals<double>&, std::span<double>, Index);

}  // namespace karyon::detail::histogram_kernels
