#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <karyon/histogram/detail/operands.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <variant>

namespace karyon {
namespace detail {

template <class Kind, int Rank, class Space>
class Accumulator;

/// A number that differs between the blocks of GPU threads that run at the same time.
KOKKOS_FORCEINLINE_FUNCTION unsigned block_number() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return blockIdx.x;
#elif defined(__SYCL_DEVICE_ONLY__) && __INTEL_LLVM_COMPILER >= 20250000
  return sycl::ext::oneapi::this_work_item::get_nd_item<3>().get_group_linear_id();
#elif defined(__SYCL_DEVICE_ONLY__)
  return sycl::ext::oneapi::experimental::this_nd_item<3>().get_group_linear_id();
#else
  return 0;
#endif
}

}  // namespace detail

/// Fills a histogram from inside a kernel on `Space`. Get it once from the histogram's filler().
/// Then, any number of times: capture it by value, call it for each sample, and collect() it.
template <class Kind, int Rank, class Space>
class HistogramFiller {
  using Total = typename Kind::Total;

 public:
  /// Takes one sample for each axis; a filler of a WeightedHistogram takes the weight after them.
  template <class... Numbers>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Numbers... numbers) const {
    constexpr bool numbers_fit =
        sizeof...(Numbers) == Rank + Kind::weighted && (detail::Sample<Numbers> && ...);
    static_assert(numbers_fit,
                  "karyon::HistogramFiller: give one float, double or integer for each axis, and "
                  "then the weight if the histogram is weighted");
    if constexpr (numbers_fit) {
      if ((detail::is_ordinary(numbers) && ...)) return add<false, 0>(0, numbers...);
      add_unusual(numbers...);
    }
  }

 private:
  friend class detail::Accumulator<Kind, Rank, Space>;

  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Memory = Kokkos::View<std::byte*, typename Space::memory_space>;
  using Copies = Kokkos::View<Total*, Kokkos::LayoutRight, Device>;
  using Shared = Kokkos::Experimental::ScatterView<
      Total*, Kokkos::LayoutRight, Device, Kokkos::Experimental::ScatterSum,
      Kokkos::Experimental::ScatterNonDuplicated, Kokkos::Experimental::ScatterAtomic>;
  using HostThreads = Kokkos::Experimental::UniqueToken<
      std::conditional_t<on_host, Space, Kokkos::DefaultHostExecutionSpace>,
      Kokkos::Experimental::UniqueTokenScope::Global>;

  HistogramFiller(const Space& exec, const detail::Grid& grid, Memory tables)
      : grid_(grid), tables_(std::move(tables)), pitch_(detail::filler_pitch<Kind>(grid)) {
    const std::size_t copy_bytes = pitch_ * sizeof(Total);
    std::size_t copies = 1;
    if constexpr (on_host) {
      constexpr std::size_t most_bytes = std::size_t{64} << 20;
      const auto threads = static_cast<std::size_t>(HostThreads().size());
      per_thread_ = threads * copy_bytes <= most_bytes;
      if (per_thread_) copies = threads;
    } else {
      // A GPU is slow to add to few addresses, so its blocks spread over copies that fit its cache.
      constexpr std::size_t most_bytes = std::size_t{8} << 20;
      while (copies < 1024 && 2 * copies * copy_bytes <= most_bytes) copies *= 2;
      block_mask_ = copies - 1;
    }
    copies_ = Copies(Kokkos::view_alloc(exec, "karyon::histogram::filler"), copies * pitch_);
    shared_ = Shared(exec, copies_);
  }

  template <class... Numbers>
  KARYON_RARE void add_unusual(Numbers... numbers) const {
    const detail::KeepSubnormals subnormals;
    add<true, 0>(0, detail::opaque(detail::unflushed(numbers))...);
  }

  template <bool MayBeNaN, int D, class First, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void add(detail::Cell cell, First first, Others... others) const {
    if constexpr (D == Rank) {
      add_terms(cell, static_cast<double>(first));
    } else if constexpr (sizeof...(Others) == 0) {
      add_terms(grid_.refine<MayBeNaN>(cell, D, first), 1);
    } else {
      add<MayBeNaN, D + 1>(grid_.refine<MayBeNaN>(cell, D, first), others...);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_terms(detail::Cell cell, double weight) const {
    for (int plane = 0; plane < Kind::planes; ++plane)
      add_at(plane * grid_.cells() + cell, Kind::term(plane, weight));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_at(std::size_t place, Total value) const {
    if constexpr (on_host) {
      if (per_thread_) {
        copies_.data()[threads_.acquire() * pitch_ + place] += value;
        return;
      }
    }
    shared_.access()((detail::block_number() & block_mask_) * pitch_ + place) += value;
  }

  detail::Grid grid_;
  Memory tables_;  // keeps what the grid points to, and names the histogram
  std::size_t pitch_;
  std::size_t block_mask_ = 0;
  bool per_thread_ = false;
  Copies copies_;
  Shared shared_;
  std::conditional_t<on_host, HostThreads, std::monostate> threads_;
};

}  // namespace karyon
