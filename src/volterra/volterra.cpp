// volterra: check the arguments, and choose an algorithm.
#include <algorithm>

#include "support/checks.hpp"
#include "volterra/algorithms.hpp"

namespace karyon::detail {

using namespace volterra_kernels;

template <class T, int Order>
void volterra(Executor exec, Strided<const T, 1> x, Strided<const T, Order> kernel,
              Strided<T, 1> y) {
  const Checks check("karyon::volterra");
  check.input("x", x);
  check.input("kernel", kernel);
  const Index memory = *std::max_element(kernel.extent, kernel.extent + Order);
  check.require(memory > 0, "the largest extent of kernel is 0; expected at least 1");
  check.output("y", y, {std::max<Index>(x.size() - memory + 1, 0)});
  check.disjoint("y", y, "x", x);
  check.disjoint("y", y, "kernel", kernel);
  if (y.size() == 0) return;

  const Region region("karyon::volterra::filter");
  const Signals<T> signals{x, y, memory};
  if constexpr (Order == 3) {
    // Folding pads the kernel to a cube. Its terms cost about an eighth of those of the direct sum.
    if (memory <= max_folded_memory && memory * memory * memory / 6 < 8 * kernel.size()) {
      if (!on_device(exec)) return filter_folded_on_host(exec, signals, kernel);
      if constexpr (has_device) return filter_folded_on_device(exec, signals, kernel);
    }
  }
  filter_directly(exec, signals, kernel);
}

template void volterra(Executor, Strided<const float, 1>, Strided<const float, 1>,
                       Strided<float, 1>);
template void volterra(Executor, Strided<const float, 1>, Strided<const float, 2>,
                       Strided<float, 1>);
template void volterra(Executor, Strided<const float, 1>, Strided<const float, 3>,
                       Strided<float, 1>);
template void volterra(Executor, Strided<const double, 1>, Strided<const double, 1>,
                       Strided<double, 1>);
template void volterra(Executor, Strided<const double, 1>, Strided<const double, 2>,
                       Strided<double, 1>);
template void volterra(Executor, Strided<const double, 1>, Strided<const double, 3>,
                       Strided<double, 1>);

}  // namespace karyon::detail
