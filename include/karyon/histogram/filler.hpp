#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/histogram/detail/filling.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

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
    if constexpr (numbers_fit) filling_.add(numbers...);
  }

 private:
  friend class detail::Accumulator<Type, Rank, Space>;

  using Filling =
      std::conditional_t<Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible,
                         detail::HostFilling<weighted, Rank, Space>,
                         detail::DeviceFilling<weighted, Rank, Space>>;
  using Tables = Kokkos::View<std::byte*, typename Space::memory_space>;

  HistogramFiller(const Space& exec, const detail::Grid& grid, bool exact, Tables tables)
      : filling_(exec, grid, exact), tables_(std::move(tables)) {}

  Filling filling_;
  Tables tables_;  // keeps what the grid points to, and names the histogram
};

}  // namespace karyon
