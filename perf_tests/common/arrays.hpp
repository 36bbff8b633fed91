// The arrays of a workload, in any layout. A large one repeats a small random pattern, so that the
// slow reference loops need only answer for the pattern, and yet every output is compared.
#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/detail/complex.hpp>

#include <complex>
#include <limits>
#include <vector>

#include "common/workload.hpp"

namespace karyon::check {

template <class T>
using Buffer = Kokkos::View<T*>;

template <class T>
Buffer<T> make_buffer(Index size) {
  return Buffer<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "karyon::check::buffer"), size);
}

inline auto each_index(Index count) {
  return Kokkos::RangePolicy<Kokkos::IndexType<Index>>(0, count);
}

/// A view of a pattern, in C order.
template <class Data, class Container, class... Extents>
auto host_array(Container& values, Extents... extents) {
  return Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(), extents...);
}

/// How one axis of an array repeats the `size` cells that a pattern has along it.
struct Repeat {
  Index size = 1;
  Index period = size;
  Index edge = 0;  ///< the cells at each end that do not repeat
  Index hold = 1;  ///< how many neighbours in the array are one cell of the pattern
};

/// Values in C order. Along axes that it does not list, it has one cell.
template <class T>
struct Pattern {
  std::vector<Repeat> axes;
  std::vector<T> values;
};

template <class T>
using PartOf = detail::RealOf<detail::ScalarOf<T>>;

/// Holds the right answer for a T, or for one part of a complex T. Integers wrap around.
template <class T>
using Exact = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;

template <class T>
std::vector<Exact<T>> exact_parts(const std::vector<T>& values) {
  const auto* const first = reinterpret_cast<const PartOf<T>*>(values.data());
  const int parts = std::is_arithmetic_v<T> ? 1 : 2;
  return {first, first + parts * values.size()};
}

template <class Number>
struct Answers : Pattern<Number> {
  std::vector<double> scale = {1};  ///< what the errors are relative to: one for all, or for each
};

double largest_magnitude(const std::vector<double>& values);

/// Where the elements of an array lie in its buffer.
struct Placement {
  std::vector<Index> extent;
  std::vector<Index> stride;
  Index offset = 0;
  Index span = 1;

  Placement(std::vector<Index> extents, Layout layout);

  /// For elements of `parts` words, of `word_bytes` each.
  void fill(void* data, int parts, int word_bytes, const std::vector<Repeat>& axes,
            const void* values) const;
  /// NaN counts as infinite.
  template <class Word>
  [[nodiscard]] double largest_error(const Word* data, int parts,
                                     const Answers<Exact<Word>>& answers) const;
};

/// On the default execution space. A copy shares the memory.
template <class T>
class Array {
 public:
  explicit Array(std::vector<Index> extents, Layout layout = Layout::right)
      : placement_(std::move(extents), layout),
        words_(make_buffer<Word>(placement_.span * parts)) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(words_.data()) + placement_.offset; }
  /// The elements from the first to the last, with those that the strides skip.
  [[nodiscard]] Index span() const { return placement_.span; }
  [[nodiscard]] double bytes() const { return static_cast<double>(span() * sizeof(T)); }

  /// The axes from `first` on, as many as `Data` has, at index 0 of the others.
  template <class Data>
  [[nodiscard]] auto view(int first = 0) const {
    using View = Kokkos::View<Data, Kokkos::LayoutStride>;
    Kokkos::LayoutStride layout;
    for (std::size_t axis = 0; axis < View::rank; ++axis) {
      layout.dimension[axis] = placement_.extent[first + axis];
      layout.stride[axis] = placement_.stride[first + axis];
    }
    return View(reinterpret_cast<typename View::pointer_type>(data()), layout);
  }

  void fill(const Pattern<T>& pattern) const {
    placement_.fill(data(), parts, sizeof(Word), pattern.axes, pattern.values.data());
  }

  /// Fills it with what no call leaves.
  void spoil() const {
    using Range = std::numeric_limits<PartOf<T>>;
    fill({{}, {T(std::is_integral_v<T> ? Range::max() : Range::quiet_NaN())}});
  }

  [[nodiscard]] double error(const Answers<Exact<T>>& answers) const {
    return placement_.largest_error(reinterpret_cast<const Word*>(data()), parts, answers);
  }

 private:
  using Word = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                           std::type_identity<PartOf<T>>>::type;
  static constexpr int parts = std::is_arithmetic_v<T> ? 1 : 2;

  Placement placement_;
  Buffer<Word> words_;
};

}  // namespace karyon::check
