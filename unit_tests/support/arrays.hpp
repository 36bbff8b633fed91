// Host arrays for tests, and copies of them in any layout on any back end.
#pragma once

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "common/random_inputs.hpp"
#include "npy_view.hpp"

namespace karyon::test {

using check::Random;

template <class T, int Rank>
using Array = npy::View<T, Rank, Kokkos::HostSpace>;

template <class T, class... Extents>
Array<T, sizeof...(Extents)> zeros(Extents... extents) {
  return Array<T, sizeof...(Extents)>("array", static_cast<std::size_t>(extents)...);
}

template <class T, class Source = T, class... Extents>
Array<T, sizeof...(Extents)> array_of(const std::vector<Source>& values, Extents... extents) {
  auto array = zeros<T>(extents...);
  EXPECT_EQ(values.size(), array.size());
  std::transform(values.begin(), values.end(), array.data(),
                 [](Source x) { return static_cast<T>(x); });
  return array;
}

/// first, first + 1, ... in C order.
template <class T, class... Extents>
auto counting(int first, Extents... extents) {
  auto array = zeros<T>(extents...);
  for (std::size_t i = 0; i < array.size(); ++i) array.data()[i] = static_cast<T>(first + i);
  return array;
}

/// Uniform in [lo, hi]. With integer bounds the values are whole, so that their sums are exact.
template <class T, class Bound, class... Extents>
auto random_array(Random& random, Bound lo, Bound hi, Extents... extents) {
  return array_of<T>(check::uniform_values(random, (std::int64_t{1} * ... * extents), lo, hi),
                     extents...);
}

inline int pick(Random& random, int lo, int hi) {
  return std::uniform_int_distribution(lo, hi)(random);
}

template <class View>
auto values(const View& array) {
  return std::vector(array.data(), array.data() + array.size());
}

template <class T, class View, class Function>
auto mapped(const View& array, const Function& function) {
  Array<T, View::rank> result("array", array.layout());
  std::transform(array.data(), array.data() + array.size(), result.data(),
                 [&](auto x) { return static_cast<T>(function(x)); });
  return result;
}

template <class T, class View>
auto converted(const View& array) {
  return mapped<T>(array, [](auto x) { return x; });
}

template <class View>
auto magnitudes(const View& array) {
  return mapped<double>(array, [](auto x) { return std::abs(x); });
}

/// Whether |found - expected| <= bound(i) at each place i in C order, where NaN equals NaN.
template <class Found, class Expected, class Bound>
testing::AssertionResult within(const Found& found, const Expected& expected, const Bound& bound) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < found.size(); ++i) {
    const long double x = found.data()[i];
    const long double y = expected.data()[i];
    if (x != y && !(std::abs(x - y) <= bound(i)) && !(std::isnan(x) && std::isnan(y))) {
      return testing::AssertionFailure() << "element " << i << " is " << x << ", not " << y;
    }
  }
  return testing::AssertionSuccess();
}

template <class Found, class Expected>
testing::AssertionResult same(const Found& found, const Expected& expected) {
  return within(found, expected, [](std::size_t) { return 0; });
}

enum class Layout {
  right,
  left,
  padded,        ///< a window of a larger LayoutRight array, at an odd offset
  strided,       ///< every other cell, with the second axis fastest
  channels_last  ///< the same with no gaps; only convolutions' tests take it
};

inline constexpr std::array all_layouts{Layout::right, Layout::left, Layout::padded,
                                        Layout::strided};

inline Layout any_layout(Random& random) { return all_layouts[pick(random, 0, 3)]; }

/// Where the elements of an array lie in a buffer that has guard cells around and between them.
struct Placement {
  std::size_t offset;
  std::size_t buffer_size;
  Kokkos::LayoutStride layout;
  std::vector<std::size_t> places;  ///< of the elements, in C order

  Placement(const std::vector<std::size_t>& extents, Layout kind);
};

/// A copy of a host array in the memory of `Space`.
template <class T, int Rank, class Memory>
class Placed {
 public:
  using View = Kokkos::View<typename npy::DataType<T, Rank>::type, Kokkos::LayoutStride, Memory>;

  Placed(const Array<T, Rank>& array, Layout kind)
      : shape_(array.layout()),
        placement_({shape_.dimension, shape_.dimension + Rank}, kind),
        buffer_("buffer", placement_.buffer_size) {
    const auto cells = zeros<T>(buffer_.size());
    std::fill_n(cells.data(), cells.size(), guard());
    for (std::size_t i = 0; i < array.size(); ++i) cells(placement_.places[i]) = array.data()[i];
    Kokkos::deep_copy(buffer_, cells);
  }

  [[nodiscard]] View view() const {
    return View(buffer_.data() + placement_.offset, placement_.layout);
  }

  /// Also checks that nothing outside the array was written.
  [[nodiscard]] Array<T, Rank> read() const {
    std::vector<T> cells(buffer_.size());
    Kokkos::deep_copy(Array<T, 1>(cells.data(), cells.size()), buffer_);
    Array<T, Rank> array("array", shape_);
    for (std::size_t i = 0; i < array.size(); ++i) {
      array.data()[i] = std::exchange(cells[placement_.places[i]], guard());
    }
    const std::vector<T> guards(cells.size(), guard());
    EXPECT_EQ(std::memcmp(cells.data(), guards.data(), cells.size() * sizeof(T)), 0)
        << "a guard cell was written";
    return array;
  }

 private:
  /// Reading a guard spoils the result.
  static T guard() {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(0x5a5a5a5a);
    } else {
      return T(NAN);
    }
  }

  Kokkos::LayoutRight shape_;
  Placement placement_;
  npy::View<T, 1, Memory> buffer_;
};

template <class Space, class View>
auto place(const Space& /*exec*/, const View& array, Layout kind = Layout::right) {
  return Placed<typename View::value_type, View::rank, typename Space::memory_space>(array, kind);
}

/// An output that a call must overwrite whole.
template <class T, class... Extents>
auto dirty(Extents... extents) {
  auto array = zeros<T>(extents...);
  std::fill_n(array.data(), array.size(), T{77});
  return array;
}

}  // namespace karyon::test
