#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <karyon/detail/intrinsics.hpp>
#include <karyon/histogram/detail/calls.hpp>
#include <karyon/histogram/detail/kinds.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <variant>

namespace karyon {
namespace detail {

template <HistogramType Type, int Rank, class Space>
class Accumulator;

}  // namespace detail

/// Fills a histogram from inside a kernel on `Space`. Get it once from the histogram's filler().
/// Then, any number of times: capture it by value, call it for each sample, and collect() it.
template <detail::HistogramType Type, int Rank, class Space>
class HistogramFiller {
  static constexpr bool weighted = Type != detail::HistogramType::plain;

 public:
  /// Takes one sample for each axis; a filler of a WeightedHistogram takes the weight after them.
  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Numbers... numbers) const {
    constexpr bool numbers_fit =
        sizeof...(Numbers) == Rank + weighted && (detail::Sample<Numbers> && ...);
    static_assert(numbers_fit,
                  "karyon::HistogramFiller: give one float, double or integer for each axis, and "
                  "then the weight if the histogram is weighted");
    if constexpr (numbers_fit) {
      if (on_host && usual_ && add_by_guess<0>(0, numbers...)) return;
      if (!on_host || (usual_ && (detail::is_ordinary(numbers) && ...)))
        return add<on_host, 0>({}, widened(numbers)...);
      add_unusual(numbers...);
    }
  }

 private:
  friend class detail::Accumulator<Type, Rank, Space>;

  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

  using Total = std::conditional_t<weighted, double, std::uint64_t>;
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Memory = Kokkos::View<std::byte*, typename Space::memory_space>;
  using Copies = Kokkos::View<Total*, Kokkos::LayoutRight, Device>;
  using Shared = Kokkos::Experimental::ScatterView<
      Total*, Kokkos::LayoutRight, Device, Kokkos::Experimental::ScatterSum,
      Kokkos::Experimental::ScatterNonDuplicated, Kokkos::Experimental::ScatterAtomic>;
  using HostThreads = Kokkos::Experimental::UniqueToken<
      std::conditional_t<on_host, Space, Kokkos::DefaultHostExecutionSpace>,
      Kokkos::Experimental::UniqueTokenScope::Global>;
  using Place = detail::Grid::Place;

  /// A copy has all words of each cell side by side, and shares no cache line with the next.
  HistogramFiller(const Space& exec, const detail::Grid& grid, bool exact, Memory tables)
      : grid_(grid), tables_(std::move(tables)), exact_(exact) {
    const std::size_t words = exact ? detail::ExactWeighing::hidden_planes : 1 + weighted;
    pitch_ = words * (std::size_t{grid.size()} + 16);
    const std::size_t copy_bytes = pitch_ * sizeof(Total);
    std::size_t copies = 1;
    if constexpr (on_host) {
      constexpr std::size_t most_bytes = std::size_t{64} << 20;
      const auto threads = static_cast<std::size_t>(HostThreads().size());
      per_thread_ = threads == 1 || threads * copy_bytes <= most_bytes;
      if (per_thread_) copies = threads;
      usual_ = per_thread_ && !exact;
      for (int d = 0; d < Rank; ++d) usual_ &= grid.axis[d].period == 0;
    } else {
      // A GPU is slow to add to few addresses, so its blocks spread over copies that fit its cache.
      // Few words of an exact sum are in use.
      const std::size_t most_bytes = std::size_t{exact ? 64U : 8U} << 20;
      while (copies < 1024 && 2 * copies * copy_bytes <= most_bytes) copies *= 2;
    }
    last_copy_ = copies - 1;
    copies_ = Copies(Kokkos::view_alloc(exec, "karyon::histogram::filler"), copies * pitch_);
    shared_ = Shared(exec, copies_);
  }

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION static auto widened(Number number) {
    if constexpr (on_host) {
      return number;
    } else {
      return detail::widened_on_device(number);
    }
  }

  template <class... Numbers>
  KARYON_RARE void add_unusual(Numbers... numbers) const {
    const detail::KeepSubnormals subnormals(!(detail::is_ordinary(numbers) && ...));
    add<false, 0>({}, detail::opaque(detail::unflushed(numbers))...);
  }

  /// Returns whether it could.
  template <int D, class First, class... Others>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_by_guess(std::size_t cell, First first,
                                                              Others... others) const {
    if constexpr (D == Rank) {
      if (!detail::is_ordinary(first)) return false;
      add_weight<true>(cell, static_cast<double>(first));
      return true;
    } else {
      const auto found = grid_.axis[D].guess(static_cast<double>(first));
      if (!grid_.axis[D].trusts(found)) return false;
      cell = cell * grid_.extent(D) + found.bin + 1;
      if constexpr (sizeof...(Others) > 0) {
        return add_by_guess<D + 1>(cell, others...);
      } else {
        add_weight<true>(cell, 1);
        return true;
      }
    }
  }

  /// A host loop inlines only what is `Usual`: ordinary numbers, and a thread's own plain copy.
  template <bool Usual, int D, class First, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void add(Place place, First first, Others... others) const {
    if constexpr (D == Rank) {
      add_weight<Usual>(grid_.cell_at(place), static_cast<double>(first));
    } else {
      const detail::Binning& axis = grid_.axis[D];
      const double x = axis.position(first);
      if constexpr (!Usual) {
        grid_.refine_by(place, D, x);

      } else if (x >= axis.lo && x <= axis.hi) {
        grid_.refine(place, D, axis.bin(x));
      } else {
        grid_.refine(place, D,
                     grid_.miss(place, D, x < axis.lo ? detail::Grid::below : detail::Grid::above));
      }
      if constexpr (sizeof...(Others) == 0) {
        add_weight<Usual>(grid_.cell_at(place), 1);
      } else {
        add<Usual, D + 1>(place, others...);
      }
    }
  }

  template <bool Usual>
  KOKKOS_FORCEINLINE_FUNCTION void add_weight(std::size_t cell, double weight) const {
    const std::size_t copy = own_copy() * pitch_;
    if constexpr (!weighted) {
      add_at<Usual>(copy + cell, 1);
    } else if (Usual) {
      reinterpret_cast<detail::Weighing::Tally*>(copies_.data() + copy)[cell].add({weight});
    } else if (!exact_) {
      double square = weight * weight;
      if (!detail::join_in_warp(static_cast<unsigned>(cell), weight, square)) return;
      add_at<false>(copy + 2 * cell, weight);
      add_at<false>(copy + 2 * cell + 1, square);
    } else {
      using Exact = detail::ExactWeighing;
      auto& tally = reinterpret_cast<Exact::Tally*>(copies_.data() + copy)[cell];
      if (on_host && per_thread_) return tally.add({weight});
      Exact::add_weight<true>(tally.plane(0), tally.plane(1), weight);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::size_t own_copy() const {
    if constexpr (on_host) {
      return last_copy_ == 0 ? 0 : threads_.acquire();
    } else {
      return detail::block_number() & last_copy_;
    }
  }

  template <bool Usual>
  KOKKOS_FORCEINLINE_FUNCTION void add_at(std::size_t place, Total value) const {
    if (Usual || (on_host && per_thread_)) {
      copies_.data()[place] += value;
    } else {
      shared_.access()(place) += value;
    }
  }

  detail::Grid grid_;
  Memory tables_;  // keeps what the grid points to, and names the histogram
  std::size_t pitch_ = 0;
  std::size_t last_copy_ = 0;
  bool exact_;
  bool per_thread_ = false;
  bool usual_ = false;
  Copies copies_;
  Shared shared_;
  std::conditional_t<on_host, HostThreads, std::monostate> threads_;
};

}  // namespace karyon
