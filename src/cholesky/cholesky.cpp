// cholesky_invert: check the arguments, and choose an algorithm.
#include "cholesky/algorithms.hpp"
#include "support/checks.hpp"

namespace karyon::detail {

using namespace cholesky_kernels;

template <class T>
void cholesky_invert(Executor exec, Strided<const T, 3> a, Strided<T, 3> inverse,
                     Strided<int, 1> info) {
  constexpr Index max_order = 1 << 20;  // info is counted in T, exactly
  const Index batch = a.extent[0];
  const Index n = a.extent[1];
  const Checks check("karyon::cholesky_invert");
  check.input("a", a, {batch, n, n});
  check.require(n <= max_order, "a holds matrices of order ", n, "; expected at most ", max_order);
  check.output("inverse", inverse, {batch, n, n});
  check.output("info", info, {batch});
  check.require(Footprint(a) == Footprint(inverse) || !overlap(Footprint(a), Footprint(inverse)),
                "inverse overlaps a; expected separate memory, or the very same View");
  check.disjoint("info", info, "a", a);
  check.disjoint("info", info, "inverse", inverse);
  if (batch == 0) return;

  const Region region("karyon::cholesky::invert");
  const Inversion<T> problem{a, inverse, info};
  if (!on_device(exec)) {
    if (n >= 1 && n <= max_lane_order) return invert_in_lanes(exec, problem);
  } else if constexpr (has_device) {
    if (n >= 1 && n <= max_unrolled_order) return invert_in_registers(exec, problem);
  }
  invert_in_output(exec, problem);
}

template void cholesky_invert(Executor, Strided<const float, 3>, Strided<float, 3>,
                              Strided<int, 1>);
template void cholesky_invert(Executor, Strided<const double, 3>, Strided<double, 3>,
                              Strided<int, 1>);

}  // namespace karyon::detail
