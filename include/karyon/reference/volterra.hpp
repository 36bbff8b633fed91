#pragma once

#include <algorithm>
#include <cstddef>

namespace karyon::reference {

/// The loops that define karyon::volterra, in long double, on host Views. They check nothing.
template <class Signal, class Kernel, class Output>
void volterra(const Signal& x, const Kernel& kernel, const Output& y) {
  constexpr int order = static_cast<int>(Kernel::rank);
  std::size_t memory = 0;
  for (int axis = 0; axis < order; ++axis) {
    memory = std::max<std::size_t>(memory, kernel.extent(axis));
  }
  for (std::size_t n = 0; n < y.extent(0); ++n) {
    const auto lagged = [&](std::size_t lag) -> long double { return x(n + memory - 1 - lag); };
    long double sum = 0;
    for (std::size_t i = 0; i < kernel.extent(0); ++i) {
      if constexpr (order == 1) {
        sum += kernel(i) * lagged(i);
      } else {
        for (std::size_t j = 0; j < kernel.extent(1); ++j) {
          if constexpr (order == 2) {
            sum += kernel(i, j) * lagged(i) * lagged(j);
          } else {
            for (std::size_t l = 0; l < kernel.extent(2); ++l) {
              sum += kernel(i, j, l) * lagged(i) * lagged(j) * lagged(l);
            }
          }
        }
      }
    }
    y(n) = static_cast<typename Output::value_type>(sum);
  }
}

}  // namespace karyon::reference
