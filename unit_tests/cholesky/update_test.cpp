// Rank-one updates and downdates.
#include "cholesky/calls.hpp"

namespace karyon::test {

namespace {

class CholeskyUpdates : public CholeskySuite {};

KARYON_ON_EVERY_SPACE(CholeskyUpdates);

TEST_P(CholeskyUpdates, AKnownUpdateAndADowndateThatFails) {
  const auto vector = [](double x, double y) { return array_of<double>({x, y}, 1, 2, 1); };
  const auto updated =
      outcome<double>({Op::update, array_of<double>({3, 9, 0, 1}, 1, 2, 2), vector(4, 0)});
  EXPECT_TRUE(near(updated, {5, 9, 0, 1}));
  const auto failed =
      outcome<double>({Op::downdate, array_of<double>({1, 0, 0, 1}, 1, 2, 2), vector(0, 1)});
  EXPECT_EQ(failed.info, std::vector{2});
  EXPECT_TRUE(same(failed.result, std::vector{1, 0, 0, 1}));
  // Neither square is in the range of float.
  const auto far = outcome<float>({Op::update, array_of<float>({0x1p-100F, 0, 0, 1}, 1, 2, 2),
                                   array_of<float>({0x1p100F, 0}, 1, 2, 1)});
  EXPECT_TRUE(same(far.result, std::vector{0x1p100, 0.0, 0.0, 1.0}));
}

// At the larger order, a GPU keeps the rotations in workspace, and takes the rows in three bands.
TEST_P(CholeskyUpdates, ADowndateUndoesAnUpdate) {
  Random random(11);
  for (const auto& [batch, n, layout] :
       {std::tuple(600, 13, Layout::left), {1, uses_gpu_kernels() ? 1030 : 300, Layout::right}}) {
    const auto l = mapped<Z>(counting<int>(0, batch, n, n),
                             [order = n](int k) { return k / order % order == k % order ? 3 : 0; });
    const auto v = random_sides<Z>(random, batch, n, 1);
    const CholeskyOutcome updated = outcome<Z>({Op::update, l, v, {}, layout});
    EXPECT_NEAR(updated.result(0, 0, 0), std::hypot(3.0, Kokkos::abs(v(0, 0, 0))), 1e-15);
    const Array<Z, 3> changed(reinterpret_cast<Z*>(updated.result.data()), batch, n, n);
    EXPECT_TRUE(within(outcome<Z>({Op::downdate, changed, v, {}, layout}).result, as_reals(l),
                       [](std::size_t) { return 1e-11; }));
  }
}

}  // namespace

}  // namespace karyon::test
