#include "check/repeating.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace karyon::check {
namespace {

/// From a place in a buffer to its place in the pattern.
struct PatternPlace {
  Arrangement arrangement;
  Index buffer_size;
  Index pattern_size;

  KOKKOS_FUNCTION Index operator()(Index i) const {
    if (!arrangement.interleaved) return i % pattern_size;
    const Index items = buffer_size / arrangement.item_size;
    return (i % items * arrangement.item_size + i / items) % pattern_size;
  }
};

template <class T>
Buffer<T> to_device(const std::vector<T>& values) {
  auto buffer = make_buffer<T>(std::ssize(values));
  Kokkos::deep_copy(buffer, host_array<const T*>(values, values.size()));
  return buffer;
}

}  // namespace

Answers Answers::exact(std::vector<double> values) {
  std::vector<double> ones(values.size(), 1.0);
  return {std::move(values), std::move(ones)};
}

Answers Answers::relative_to_largest(std::vector<double> values) {
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  std::vector<double> scale(values.size(), std::max(-*least, *greatest));
  return {std::move(values), std::move(scale)};
}

template <class T>
void repeat(const std::vector<T>& pattern, const Buffer<T>& buffer, Arrangement arrangement) {
  const Buffer<T> values = to_device(pattern);
  const PatternPlace place{arrangement, static_cast<Index>(buffer.size()), std::ssize(pattern)};
  Kokkos::parallel_for(
      "karyon::check::repeat", each_of(buffer),
      KOKKOS_LAMBDA(Index i) { buffer(i) = values(place(i)); });
  Kokkos::fence();
}

template <class T>
double largest_error(const Buffer<T>& buffer, const Answers& answers, Arrangement arrangement) {
  const Buffer<double> value = to_device(answers.value);
  const Buffer<double> scale = to_device(answers.scale);
  const PatternPlace place{arrangement, static_cast<Index>(buffer.size()),
                           std::ssize(answers.value)};
  double largest = 0;
  Kokkos::parallel_reduce(
      "karyon::check::compare", each_of(buffer),
      KOKKOS_LAMBDA(Index i, double& worst) {
        const Index k = place(i);
        const double error = Kokkos::abs(static_cast<double>(buffer(i)) - value(k)) / scale(k);
        worst = Kokkos::max(worst, Kokkos::isnan(error) ? HUGE_VAL : error);
      },
      Kokkos::Max<double>(largest));
  return largest;
}

template void repeat(const std::vector<float>&, const Buffer<float>&, Arrangement);
template void repeat(const std::vector<double>&, const Buffer<double>&, Arrangement);
template void repeat(const std::vector<int>&, const Buffer<int>&, Arrangement);
template void repeat(const std::vector<std::uint64_t>&, const Buffer<std::uint64_t>&, Arrangement);
template void repeat(const std::vector<std::uint8_t>&, const Buffer<std::uint8_t>&, Arrangement);
template double largest_error(const Buffer<float>&, const Answers&, Arrangement);
template double largest_error(const Buffer<double>&, const Answers&, Arrangement);
template double largest_error(const Buffer<int>&, const Answers&, Arrangement);
template double largest_error(const Buffer<std::uint64_t>&, const Answers&, Arrangement);

}  // namespace karyon::check
