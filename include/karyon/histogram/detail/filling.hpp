// What a filler does with a sample: one way for the host, and one for a GPU.
#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <karyon/detail/intrinsics.hpp>
#include <karyon/histogram/detail/calls.hpp>
#include <karyon/histogram/detail/kinds.hpp>

namespace karyon::detail {

/// The copies of the cells that a filler adds to, and the View that keeps them.
template <bool Weighted, class Space>
struct Filling {
  using Total = std::conditional_t<Weighted, double, std::uint64_t>;
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Memory = Kokkos::View<Total*, Kokkos::LayoutRight, Device>;

  FillerCopies copies;
  Memory memory;

 protected:
  /// A copy has all words of each cell side by side, and shares no cache line with the next.
  Filling(const Grid& grid, bool exact) : copies{grid, Weighted, exact} {
    const Index words = exact ? ExactWeighing::hidden_planes : 1 + Weighted;
    copies.pitch = words * (Index{grid.size()} + 16);
  }

  [[nodiscard]] Index copy_bytes() const { return copies.pitch * Index{sizeof(Total)}; }

  void allocate(const Space& exec, int count, int buffers) {
    const std::size_t buffer_words = buffers * sizeof(FillerBuffer) / sizeof(Total);
    memory = Memory(Kokkos::view_alloc(exec, "karyon::histogram::filler"),
                    buffer_words + count * copies.pitch);
    copies.count = count;
    copies.words = reinterpret_cast<std::uint64_t*>(memory.data() + buffer_words);
    copies.buffers = {reinterpret_cast<FillerBuffer*>(memory.data()), {buffers}, {1}};
  }
};

/// A thread adds a sample to its own copy at once, where one multiply-add on each axis finds the
/// cell. It gathers all others, so that the library can bin them on vectors.
template <bool Weighted, int Rank, class Space>
class HostFilling : public Filling<Weighted, Space> {
 public:
  HostFilling(const Space& exec, const Grid& grid, bool exact)
      : Filling<Weighted, Space>(grid, exact) {
    constexpr Index most_bytes = Index{64} << 20;
    const int threads = threads_.size();
    const bool per_thread = threads == 1 || threads * this->copy_bytes() <= most_bytes;
    this->allocate(exec, per_thread ? threads : 1, threads);
    guesses_ = per_thread && !exact;
    for (int d = 0; d < Rank; ++d)
      guesses_ &= grid.axis[d].guess_scale != 0 && grid.axis[d].period == 0;
  }

  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void add([[maybe_unused]] Numbers... numbers) const {
#ifndef KARYON_DEVICE_PASS
    const int thread = this->copies.buffers.extent[0] == 1 ? 0 : threads_.acquire();
    if (guesses_ && add_by_guess<0>(thread, 0, numbers...)) [[likely]]
      return;
    FillerBuffer& buffer = this->copies.buffers.data[thread];
    const int count = buffer.count;
    int k = 0;
    (put(buffer, count, k++, numbers), ...);
    buffer.count = count + 1;
    if (count + 1 == SampleBuffer::capacity) this->copies.flush(thread);
#endif
  }

 private:
  /// Returns whether it could.
  template <int D, class... Weight>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_by_guess(int thread, std::size_t cell,
                                                              Weight... weight) const
      requires(D == Rank) {
    if (!(is_ordinary(weight) && ...)) return false;
    std::uint64_t* const copy = this->copies.words + thread * this->copies.pitch;
    if constexpr (Weighted) {
      reinterpret_cast<Weighing::Tally*>(copy)[cell].add({static_cast<double>(weight)...});
    } else {
      ++copy[cell];
    }
    return true;
  }

  template <int D, class First, class... Others>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_by_guess(int thread, std::size_t cell,
                                                              First first, Others... others) const
      requires(D < Rank) {
    const Grid& grid = this->copies.grid;
    const auto found = grid.axis[D].guess(static_cast<double>(first));
    return grid.axis[D].trusts(found) &&
           add_by_guess<D + 1>(thread, cell * grid.extent(D) + found.bin + 1, others...);
  }

  /// The user's thread may flush subnormal numbers, so no arithmetic may touch one.
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION void put(SampleBuffer& buffer, int i, int k, Number given) const {
    const auto number = unflushed(given);
    if (k == Rank) {
      buffer.weights[i] = static_cast<double>(number);
      return;
    }
    const Binning& axis = this->copies.grid.axis[k];
    const bool stays = std::is_same_v<Number, double> && axis.origin == 0;
    buffer.positions[k][i] = stays ? static_cast<double>(number) : axis.position(number);
  }

  Kokkos::Experimental::UniqueToken<Space, Kokkos::Experimental::UniqueTokenScope::Global> threads_;
  bool guesses_ = false;
};

/// A GPU is slow to add to few addresses, so its blocks spread over copies that fit its cache.
template <bool Weighted, int Rank, class Space>
class DeviceFilling : public Filling<Weighted, Space> {
  using Base = Filling<Weighted, Space>;

 public:
  DeviceFilling(const Space& exec, const Grid& grid, bool exact) : Base(grid, exact) {
    const Index most_bytes = Index{exact ? 64 : 8} << 20;  // few words of an exact sum are in use
    int count = 1;
    while (count < 1024 && 2 * count * this->copy_bytes() <= most_bytes) count *= 2;
    this->allocate(exec, count, 0);
    shared_ = Shared(exec, this->memory);
  }

  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void add(Numbers... numbers) const {
    add_from<0>({}, widened_on_device(numbers)...);
  }

 private:
  using Shared =
      Kokkos::Experimental::ScatterView<typename Base::Total*, Kokkos::LayoutRight,
                                        typename Base::Device, Kokkos::Experimental::ScatterSum,
                                        Kokkos::Experimental::ScatterNonDuplicated,
                                        Kokkos::Experimental::ScatterAtomic>;

  template <int D, class First, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void add_from(Grid::Place place, First first,
                                            Others... others) const {
    const Grid& grid = this->copies.grid;
    if constexpr (D == Rank) {
      add_weight(grid.cell_at(place), static_cast<double>(first));
    } else {
      grid.refine_by(place, D, grid.axis[D].position(first));
      if constexpr (sizeof...(Others) == 0) {
        add_weight(grid.cell_at(place), 1);
      } else {
        add_from<D + 1>(place, others...);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_weight(std::size_t cell,
                                              [[maybe_unused]] double weight) const {
    const FillerCopies& all = this->copies;
    const std::size_t copy = (block_number() & (all.count - 1)) * all.pitch;
    if constexpr (!Weighted) {
      Counting::Tally tally{1};
      if (join_in_warp(all.words + copy + cell, tally))
        shared_.access()(copy + cell) += tally.count;
    } else if (!all.exact) {
      Weighing::Tally tally{weight, weight * weight};
      if (!join_in_warp(all.words + copy + 2 * cell, tally)) return;
      shared_.access()(copy + 2 * cell) += tally.sum;
      shared_.access()(copy + 2 * cell + 1) += tally.squares;
    } else {
      auto& tally = reinterpret_cast<ExactWeighing::Tally*>(all.words + copy)[cell];
      add_exactly(tally.plane(0), weight);
      add_exactly(tally.plane(1), rounded_product(weight, weight));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_exactly(ExactSum sum, double term) {
    if (!is_finite(term)) return sum.add<true>(term);
    ExactSum::Addend addend = ExactSum::addend_of(term);
    if (join_in_warp(&sum.word(static_cast<int>(addend.limb)), addend.digits))
      sum.add<true>(addend);
  }

  Shared shared_;
};

}  // namespace karyon::detail
