#include "histogram/totals.hpp"

#include "core/copy.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class Kind>
struct Clear {
  Totals<Kind> totals;
  Index rows;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index row = 0;
    if (rows > 1) {  // neighbouring threads take neighbouring counts
      const bool rows_first = totals.row_stride < totals.stride[2];
      const Index digit = pop_digit(i, rows_first ? rows : Index{totals.cells});
      row = rows_first ? digit : i;
      i = rows_first ? i : digit;
    }
    for (int plane = 0; plane < Kind::planes; ++plane) {
      totals(plane, row, static_cast<Cell>(i)) = 0;
    }
  }
};

template <class Kind>
struct AddTotals {
  Totals<Kind> to;
  Totals<Kind> from;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto cell = static_cast<Cell>(i);
    for (int plane = 0; plane < Kind::planes; ++plane) to(plane, 0, cell) += from(plane, 0, cell);
  }
};

template <class Kind>
struct Drain {
  Totals<Kind> to;
  TotalOf<Kind>* partial;
  Index pitch;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const TotalOf<Kind> value = partial[i];
    if (value == 0) return;
    partial[i] = 0;
    i %= pitch;
    const auto cell = static_cast<Cell>(pop_digit(i, to.cells));
    Kokkos::atomic_add(&to(static_cast<int>(i), 0, cell), value);
  }
};

}  // namespace

template <class Kind>
void clear(Executor exec, const Totals<Kind>& totals, Index rows) {
  for_each_index(exec, "karyon::histogram::clear", rows * totals.cells, Clear<Kind>{totals, rows});
}

template <class Kind>
void add_totals(Executor exec, const Totals<Kind>& to, const Totals<Kind>& from) {
  for_each_index(exec, "karyon::histogram::merge", to.cells, AddTotals<Kind>{to, from});
}

template <class Kind>
void drain(Executor exec, const Totals<Kind>& to, std::span<TotalOf<Kind>> copies, Index pitch) {
  for_each_index(exec, "karyon::histogram::collect", std::ssize(copies),
                 Drain<Kind>{to, copies.data(), pitch});
}

template <class Kind>
void clear_filler(Executor exec, std::span<TotalOf<Kind>> copies) {
  clear_elements(exec, "karyon::histogram::clear_filler", copies);
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, clear)
KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, add_totals)
KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, drain)
KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, clear_filler)

}  // namespace karyon::detail::histogram_kernels
