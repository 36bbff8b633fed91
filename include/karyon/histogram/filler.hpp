#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <karyon/histogram/operands.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace karyon {
namespace detail {

template <class Value, int Rank, class Space>
class Accumulator;

/// A number that differs between the blocks of GPU threads that run at the same time.
KOKKOS_FORCEINLINE_FUNCTION unsigned block_number() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return blockIdx.x;
#else
  return 0;
#endif
}

}  // namespace detail

/// Fills a histogram from inside a kernel on `Space`. Get it once from the histogram's filler().
/// Then, any number of times: capture it by value, call it for each sample, and collect() it.
template <class Value, int Rank, class Space>
class HistogramFiller {
  static constexpr int planes = detail::planes_of<Value>;

 public:
  /// Takes one sample for each axis; a filler of a WeightedHistogram takes the weight after them.
  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Numbers... numbers) const {
    constexpr bool numbers_fit =
        sizeof...(Numbers) == Rank + planes - 1 && (detail::Sample<Numbers> && ...);
    static_assert(numbers_fit,
                  "karyon::HistogramFiller: give one float, double or integer for each axis, and "
                  "then the weight if the histogram is weighted");
    if constexpr (numbers_fit) add<0>(0, numbers...);
  }

 private:
  friend class detail::Accumulator<Value, Rank, Space>;

  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Memory = Kokkos::View<std::byte*, typename Space::memory_space>;
  template <class Duplication, class Contribution>
  using Scatter = Kokkos::Experimental::ScatterView<Value*, Kokkos::LayoutRight, Device,
                                                    Kokkos::Experimental::ScatterSum, Duplication,
                                                    Contribution>;
  using Atomic =
      Scatter<Kokkos::Experimental::ScatterNonDuplicated, Kokkos::Experimental::ScatterAtomic>;
  // Duplicated on Serial too, because only that kind contributes into another View.
  using PerThread = std::conditional_t<
      on_host,
      Scatter<Kokkos::Experimental::ScatterDuplicated, Kokkos::Experimental::ScatterNonAtomic>,
      Atomic>;

  HistogramFiller(const Space& exec, const detail::Grid& grid, Memory tables)
      : grid_(grid), tables_(std::move(tables)) {
    // A GPU is slow to add to few addresses, so its blocks spread over copies that fit its cache.
    constexpr std::size_t gpu_bytes = std::size_t{8} << 20;
    constexpr std::size_t host_bytes = std::size_t{64} << 20;
    // Host threads' copies are padded, so that no two share a cache line.
    const std::size_t size = std::size_t{planes} * grid_.cells() + (on_host ? 16 : 0);
    while (!on_host && copies_ < 1024 && 2 * copies_ * size * sizeof(Value) <= gpu_bytes) {
      copies_ *= 2;
    }
    partial_ =
        decltype(partial_)(Kokkos::view_alloc(exec, "karyon::histogram::filler"), copies_ * size);
    atomic_ = Atomic(exec, partial_);
    if (on_host && Space().concurrency() * size * sizeof(Value) <= host_bytes) {
      per_thread_ = PerThread(Kokkos::view_alloc(exec, "karyon::histogram::filler_copies"), size);
    }
  }

  /// Leaves all that was filled in `partial_`.
  void gather(const Space& exec) const {
    if (!per_thread_.is_allocated()) return;
    per_thread_.contribute_into(exec, partial_);
    PerThread(per_thread_).reset(exec);
  }

  template <int D, class First, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void add(detail::Cell cell, First first, Others... others) const {
    if constexpr (D == Rank) {
      const auto weight = static_cast<double>(first);
      add_at(cell, weight);
      add_at(grid_.cells() + cell, weight * weight);
    } else if constexpr (sizeof...(Others) == 0) {
      add_at(grid_.refine(cell, D, first), 1);
    } else {
      add<D + 1>(grid_.refine(cell, D, first), others...);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_at(std::size_t place, Value value) const {
    if (on_host && per_thread_.is_allocated()) {
      per_thread_.access()(place) += value;
    } else {
      const std::size_t copy = detail::block_number() & (copies_ - 1);
      atomic_.access()(copy * planes * grid_.cells() + place) += value;
    }
  }

  detail::Grid grid_;
  Memory tables_;  // keeps what the grid points to, and names the histogram
  std::size_t copies_ = 1;
  Kokkos::View<Value*, Kokkos::LayoutRight, Device> partial_;
  Atomic atomic_;
  PerThread per_thread_;
};

}  // namespace karyon
