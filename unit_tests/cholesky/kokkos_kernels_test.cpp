// Kokkos Kernels as a second opinion, on the same Views.
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <karyon/cholesky.hpp>

#include "cholesky/calls.hpp"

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

/// L y = b and then L^T x = y, in place.
template <class Factors, class Sides>
struct TwoTriangularSolves {
  Factors factors;
  Sides sides;

  KOKKOS_FUNCTION void operator()(int m) const {
    using namespace KokkosBatched;
    const auto l = Kokkos::subview(factors, m, Kokkos::ALL, Kokkos::ALL);
    const auto x = Kokkos::subview(sides, m, Kokkos::ALL, 0);
    SerialTrsv<Uplo::Lower, Trans::NoTranspose, Diag::NonUnit, Algo::Trsv::Unblocked>::invoke(1.0,
                                                                                              l, x);
    SerialTrsv<Uplo::Lower, Trans::Transpose, Diag::NonUnit, Algo::Trsv::Unblocked>::invoke(1.0, l,
                                                                                            x);
  }
};

TEST(KokkosKernels, BatchedTriangularSolvesTakeAFactor) {
  constexpr int batch = 20;
  Random random(2);
  const Kokkos::DefaultExecutionSpace exec;
  for (const int n : {5, 20}) {
    const CholeskyCall<double> call{Op::solve, random_matrices<double>(random, batch, n),
                                    random_sides<double>(random, batch, n, 1)};
    const auto l = place(exec, call.a, Layout::left);
    const auto x = place(exec, call.b, Layout::left);
    const auto info = place(exec, dirty<int>(batch));
    cholesky_factor(exec, l.view(), l.view(), info.view());
    Kokkos::parallel_for(
        batch, TwoTriangularSolves<decltype(l.view()), decltype(x.view())>{l.view(), x.view()});
    EXPECT_TRUE(matches_reference(call, {x.read(), values(info.read())}));
  }
}

}  // namespace
}  // namespace karyon::test
