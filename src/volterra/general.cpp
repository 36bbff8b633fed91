// The general Volterra filter: any order, extents and strides on any back end.
#include "support/spaces.hpp"
#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T, int Order>
struct FilterDirectly {
  Signals<T> signals;
  Strided<const T, Order> kernel;

  /// Contracts the axes from Axis on with the samples up to `newest`.
  template <int Axis>
  KOKKOS_FUNCTION T contract(const T* coefficients, Index newest) const {
    if constexpr (Axis == Order) {
      return *coefficients;
    } else {
      T sum = 0;
      for (Index lag = 0; lag < kernel.extent[Axis]; ++lag) {
        sum += signals.x(newest - lag) *
               contract<Axis + 1>(coefficients + lag * kernel.stride[Axis], newest);
      }
      return sum;
    }
  }

  KOKKOS_FUNCTION void operator()(Index n) const {
    signals.y(n) = kernel.size() == 0 ? 0 : contract<0>(kernel.data, n + signals.memory - 1);
  }
};

}  // namespace

template <class T, int Order>
void filter_directly(Executor exec, const Signals<T>& signals, Strided<const T, Order> kernel) {
  for_each_index(exec, "karyon::volterra::filter_directly", signals.y.size(),
                 FilterDirectly<T, Order>{signals, kernel});
}

template void filter_directly(Executor, const Signals<float>&, Strided<const float, 1>);
template void filter_directly(Executor, const Signals<float>&, Strided<const float, 2>);
template void filter_directly(Executor, const Signals<float>&, Strided<const float, 3>);
template void filter_directly(Executor, const Signals<double>&, Strided<const double, 1>);
template void filter_directly(Executor, const Signals<double>&, Strided<const double, 2>);
template void filter_directly(Executor, const Signals<double>&, Strided<const double, 3>);

}  // namespace karyon::detail::volterra_kernels
