// Kokkos Kernels as a second opinion, on the same Views.
#include <KokkosBlas3_gemm.hpp>
#include <karyon/cholesky.hpp>

#include "support/arrays.hpp"

namespace karyon::test {
namespace {

TEST(KokkosKernels, GemmOfAMatrixAndItsInverseIsTheIdentity) {
  constexpr int n = 7;
  Random random(1);
  const Kokkos::DefaultHostExecutionSpace exec;
  const auto a = array_of<double>(check::track_covariances(random, 20, n), 20, n, n);
  const auto inverse = zeros<double>(20, n, n);
  cholesky_invert(exec, a, inverse, zeros<int>(20));
  const auto identity =
      mapped<double>(counting<int>(0, n, n), [](int i) { return i % (n + 1) == 0; });
  const auto product = zeros<double>(n, n);
  for (int b = 0; b < 20; ++b) {
    KokkosBlas::gemm(exec, "N", "N", 1.0, Array<double, 2>(&a(b, 0, 0), n, n),
                     Array<double, 2>(&inverse(b, 0, 0), n, n), 0.0, product);
    EXPECT_TRUE(within(product, identity, [](std::size_t) { return 1e-12; })) << b;
  }
}

}  // namespace
}  // namespace karyon::test
