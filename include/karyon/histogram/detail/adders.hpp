// What fill_with hands to a user's function: one type for the host, and one for a GPU.
#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/detail/intrinsics.hpp>
#include <karyon/histogram/detail/averaging.hpp>
#include <karyon/histogram/detail/calls.hpp>
#include <karyon/histogram/detail/kinds.hpp>

namespace karyon::detail {

/// One sample, as a user's function gives it.
template <HistogramType Type, int Rank>
struct AddedSample {
  double position[Rank];
  Entry entry;

  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Grid& grid, Numbers... numbers) {
    constexpr int beyond = static_cast<int>(sizeof...(Numbers)) - Rank;
    constexpr bool count_fits =
        Type == HistogramType::plain
            ? beyond == 0
            : beyond == 1 || (beyond == 2 && Type == HistogramType::profile);
    static_assert(count_fits && (Sample<Numbers> && ...),
                  "karyon::fill_with: add one float, double or integer for each axis, then a "
                  "Profile's value, and then the weight");
    entry.weight = 1;
    int k = 0;
    (take_number(grid, k++, numbers), ...);
  }

 private:
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION void take_number(const Grid& grid, int k, Number given) {
#ifdef KARYON_DEVICE_PASS
    const auto number = widened_on_device(given);
#else
    const Number number = given;  // the library's threads keep subnormal numbers
#endif
    if (k < Rank) {
      position[k] = grid.axis[k].position(number);
    } else {
      (Type == HistogramType::profile && k == Rank ? entry.value : entry.weight) =
          static_cast<double>(number);
    }
  }
};

/// Gathers samples, so that the library can bin them on vectors.
template <HistogramType Type, int Rank>
class HostAdder {
 public:
  HostAdder(const Grid& grid, LoopBuffer& buffer) : grid_(grid), buffer_(buffer) {}
  HostAdder(const HostAdder&) = delete;
  HostAdder& operator=(const HostAdder&) = delete;

  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Numbers... numbers) const {
    AddedSample<Type, Rank> sample;
    sample.take(grid_, numbers...);
    for (int d = 0; d < Rank; ++d) buffer_.positions[d][count_] = sample.position[d];
    if constexpr (Type != HistogramType::plain) buffer_.weights[count_] = sample.entry.weight;
    if constexpr (Type == HistogramType::profile) buffer_.values[count_] = sample.entry.value;
    if (++count_ == SampleBuffer::capacity) flush();
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush() const {
#ifndef KARYON_DEVICE_PASS
    buffer_.flush(count_);
#endif
    count_ = 0;
  }

 private:
  const Grid& grid_;
  LoopBuffer& buffer_;
  mutable int count_ = 0;
};

/// Where one GPU thread puts its samples: in its team's counters if there are any, or else in its
/// slots. What those have no room for goes straight to the totals.
template <HistogramType Type, int Rank>
struct SampleSink {
  const Grid& grid;
  const Totals& totals;
  bool exact;
  int room;
  bool counts_in_scratch;
  std::uint32_t* counters;
  SampleSlots slots;  ///< whose arrays begin at this thread's first slot

  /// The last sample of an index always has room among the counters.
  template <bool Last>
  KOKKOS_FORCEINLINE_FUNCTION void put(const AddedSample<Type, Rank>& sample) {
    Grid::Place place;
    for (int d = 0; d < Rank; ++d) grid.refine_by(place, d, sample.position[d]);
    const Cell cell = grid.cell_at(place);
    if (!Last || !counts_in_scratch) {
      if (room == 0) return add_to_totals(cell, sample.entry);
      --room;
    }
    if (counts_in_scratch) {
      scratch_add(counters + cell, 1);
      return;
    }
    const Index slot = room * slots.count;
    slots.cells[slot] = cell;
    if constexpr (Type != HistogramType::plain) slots.weights[slot] = sample.entry.weight;
    if constexpr (Type == HistogramType::profile) slots.values[slot] = sample.entry.value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_totals(Cell cell, Entry entry) const {
    if constexpr (Type == HistogramType::plain) {
      Kokkos::atomic_inc(&totals.shown<std::uint64_t>(0, cell));
    } else if constexpr (Type == HistogramType::profile) {
      add_entry<Averaging, true>(totals, 0, cell, entry);
    } else if (exact) {
      add_entry<ExactWeighing, true>(totals, 0, cell, entry);
    } else {
      add_entry<Weighing, true>(totals, 0, cell, entry);
    }
  }
};

/// Holds the latest sample back. So a thread can call the function for several indices, and have
/// all their loads in flight, before it bins any.
template <HistogramType Type, int Rank>
class DeviceAdder {
 public:
  KOKKOS_FORCEINLINE_FUNCTION DeviceAdder(SampleSink<Type, Rank>& sink) : sink_(sink) {}
  DeviceAdder(const DeviceAdder&) = delete;
  DeviceAdder& operator=(const DeviceAdder&) = delete;

  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Numbers... numbers) const {
    if (holds_) sink_.template put<false>(held_);
    held_.take(sink_.grid, numbers...);
    holds_ = true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const {
    if (holds_) sink_.template put<true>(held_);
  }

 private:
  SampleSink<Type, Rank>& sink_;
  mutable AddedSample<Type, Rank> held_{};
  mutable bool holds_ = false;
};

}  // namespace karyon::detail
