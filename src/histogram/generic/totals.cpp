// Clearing and adding whole histograms.
#include "histogram/totals.hpp"

#include "core/copy.hpp"
#include "histogram/kernels.hpp"
#include "histogram/merging.hpp"
#include "histogram/reading.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

struct ClearCounts {
  Totals totals;
  Index rows;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index row = 0;
    if (rows > 1) {  // neighbouring threads take neighbouring counts
      const bool rows_first = totals.row_stride < totals.stride[2];
      const Index digit = pop_digit(i, rows_first ? rows : Index{totals.kept});
      row = rows_first ? digit : i;
      i = rows_first ? i : digit;
    }
    totals.count(row, static_cast<Cell>(i)) = 0;
  }
};

struct ClearShown {
  Shown shown;
  Index bin_words;

  KOKKOS_FUNCTION void operator()(Index i) const {
    for (int plane = 0; plane < Totals::max_planes && shown.totals.cells[plane] != nullptr;
         ++plane) {
      shown.totals.shown<std::uint64_t>(plane, static_cast<Cell>(i)) = 0;
      if (i < bin_words) static_cast<std::uint64_t*>(shown.bins[plane])[i] = 0;
    }
  }
};

struct NumberInOrder {
  Cell* numbers;

  KOKKOS_FUNCTION void operator()(Index i) const { numbers[i] = static_cast<Cell>(i); }
};

template <class Kind>
struct AddTotals {
  Totals to;
  Totals from;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto cell = static_cast<Cell>(i);
    if constexpr (is_counting<Kind>) {
      to.count(0, cell) += from.count(0, cell);
    } else {
      merge<Kind>(Merge::add, tally_at<Kind>(from, cell), to, 0, cell);
    }
  }
};

template <class Kind>
struct Drain {
  Totals to;
  std::uint64_t* copies;
  Index pitch;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const std::uint64_t bits = copies[i];
    if (bits == 0) return;
    copies[i] = 0;
    i %= pitch;
    const auto word = static_cast<int>(
        pop_digit(i, is_exact<Kind> ? int{Kind::hidden_planes} : int{Kind::shown_planes}));
    const auto cell = static_cast<Cell>(i);
    if constexpr (is_exact<Kind>) {
      Kind::plane(to, word % 2, cell).template add_word<true>(word / 2, bits);
    } else {
      using Total = typename Kind::Total;
      add_to<true>(to.shown<Total>(word, cell), same_bits<Total>(bits));
    }
  }
};

}  // namespace

void clear_counts(Executor exec, const Totals& totals, Index rows) {
  for_each_index(exec, "karyon::histogram::clear", rows * totals.kept, ClearCounts{totals, rows});
}

void clear_shown(Executor exec, const Shown& shown) {
  const Index bin_words = shown.bins[0] == nullptr ? 0 : shown.bin_count() * shown.variations;
  for_each_index(exec, "karyon::histogram::clear", shown.totals.hidden_pitch,
                 ClearShown{shown, bin_words});
}

void clear_words(Executor exec, std::span<std::uint64_t> words) {
  if (!words.empty()) clear_elements(exec, "karyon::histogram::clear", words);
}

void number_in_order(Executor exec, std::span<Cell> numbers) {
  if (!numbers.empty())
    for_each_index(exec, "karyon::histogram::number", std::ssize(numbers),
                   NumberInOrder{numbers.data()});
}

template <class Kind>
void add_totals(Executor exec, const Totals& to, const Totals& from) {
  for_each_index(exec, "karyon::histogram::merge", to.kept, AddTotals<Kind>{to, from});
}

template <class Kind>
void drain(Executor exec, const Totals& to, std::span<std::uint64_t> copies, Index pitch) {
  for_each_index(exec, "karyon::histogram::collect", std::ssize(copies),
                 Drain<Kind>{to, copies.data(), pitch});
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, add_totals)
KARYON_ONE_FUNCTION(drain, Counting)
KARYON_ONE_FUNCTION(drain, Weighing)
KARYON_ONE_FUNCTION(drain, ExactWeighing)

}  // namespace karyon::detail::histogram_kernels
