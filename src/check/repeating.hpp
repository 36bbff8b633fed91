// A large input repeats a random pattern of odd length, so that the slow reference loops need only
// answer for the pattern, and yet every output is compared.
#pragma once

#include <Kokkos_Core.hpp>

#include <vector>

#include "check/workload.hpp"
#include "support/spaces.hpp"

namespace karyon::check {

template <class T>
using Buffer = Kokkos::View<T*>;

template <class T>
Buffer<T> make_buffer(Index size) {
  return Buffer<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "karyon::check::buffer"), size);
}

template <class View>
auto each_of(const View& view) {
  return detail::range_policy(Kokkos::DefaultExecutionSpace(), static_cast<Index>(view.size()));
}

/// A pattern is a list of items of `item_size` values. A buffer holds its items one after another,
/// or, if interleaved, the first value of each, then the second of each, and so on.
struct Arrangement {
  Index item_size = 1;
  bool interleaved = false;
};

template <class T>
void repeat(const std::vector<T>& pattern, const Buffer<T>& buffer, Arrangement arrangement = {});

/// A pattern of right answers, and what each one's error is relative to.
struct Answers {
  std::vector<double> value;
  std::vector<double> scale;

  static Answers exact(std::vector<double> values);
  static Answers relative_to_largest(std::vector<double> values);
};

template <class T>
double largest_error(const Buffer<T>& buffer, const Answers& answers, Arrangement arrangement = {});

/// A view of a pattern or a buffer, in C order.
template <class Data, class Container, class... Extents>
auto host_array(Container& values, Extents... extents) {
  return Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(), extents...);
}

template <class Data, class Layout = Kokkos::LayoutRight, class T, class... Extents>
auto array(const Buffer<T>& buffer, Extents... extents) {
  return Kokkos::View<Data, Layout>(buffer.data(), extents...);
}

}  // namespace karyon::check
