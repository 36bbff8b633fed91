// The shapes that reach each kernel and each of its ways, and what they take.
#include "cholesky/calls.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {

namespace {

class CholeskyKernels : public CholeskySuite {};

KARYON_ON_EVERY_SPACE(CholeskyKernels);

// Each number of blocks, in grids of four warps and of nine.
TEST_P(CholeskyKernels, GridsOfWarpsMatchTheReference) {
  Random random(12);
  for (const int n : {57, 65, 95, 97, 128, 129, 144}) {
    for (const Op op : {Op::factor, Op::invert}) {
      CholeskyCall<double> call = random_call<double>(random, op, 2, n);
      call.in = Layout::right;
      call.out = Layout::padded;
      call.packed = n == 95;
      if (n == 97) call.sizes = {n, 50};
      const Events events = record([&] { EXPECT_TRUE(is_right(call)); });
      EXPECT_EQ(events.launched("karyon::cholesky::matrices_in_warps"),
                uses_gpu_kernels() && gpu_limits().matrix_instruction &&
                    (op == Op::invert ? n > 64 : n <= 128));
    }
  }
}

// The host writes such a result past its caches, while it reads the next matrices.
TEST(CholeskyOnTheHost, AResultOfMoreThan32MiBRepeatsTheBitsOfAShortOne) {
  if (simulated) GTEST_SKIP() << "simulated teams take the place of the host kernels";
  constexpr int batch = 480003;
  Random random(13);
  const auto inverted = [](const Array<double, 3>& a) {
    auto inverse = dirty<double>(a.extent(0), 3, 3);
    cholesky_invert(Kokkos::DefaultHostExecutionSpace(), a, inverse, dirty<int>(a.extent(0)));
    return inverse;
  };
  const auto a = random_matrices<double>(random, 37, 3);
  EXPECT_TRUE(same(inverted(repeated(a, batch)), repeated(inverted(a), batch)));
}

// A batch that fills the machine gets longer tiles than a small one.
TEST_P(CholeskyKernels, ALongBatchRepeatsTheBitsOfAShortOne) {
  constexpr int distinct = 37;
  const int round = on_gpu() ? Kokkos::DefaultExecutionSpace().concurrency() / 4 : 1024;
  Random random(7);
  for (const int n : {2, 3, 5}) {
    const int batch = (n == 2 ? 16 : n == 3 ? 4 : 2) * round + 3;
    const auto a = random_matrices<float>(random, distinct, n);
    const auto b = random_sides<float>(random, distinct, n, 3);
    for (const Op op : {Op::invert, Op::solve}) {
      const auto expected = repeated(outcome<float>({op, a, b}).result, batch);
      for (const Layout layout : {Layout::right, Layout::left}) {
        EXPECT_TRUE(
            same(outcome<float>({op, repeated(a, batch), repeated(b, batch), {}, layout}).result,
                 expected))
            << n;
      }
    }
  }
}

// Teams take the tiles of the even batch out of turn. The odd one gets a factor's zeros in a second
// pass.
TEST_P(CholeskyKernels, ALongBatchOfGridsInSoaRepeatsTheBitsOfAShortOne) {
  const int even = on_gpu() ? Kokkos::DefaultExecutionSpace().concurrency() / 8 : 1600;
  Random random(8);
  for (const auto& [op, batch] :
       {std::pair(Op::factor, even + 1), {Op::invert, even}, {Op::log_determinant, even}}) {
    CholeskyCall<float> call = random_call<float>(random, op, 37, 17);
    call.in = Layout::left;
    call.out = Layout::left;
    const auto expected = repeated(outcome(call).result, batch);
    call.a = repeated(call.a, batch);
    const Events events = record([&] { EXPECT_TRUE(same(outcome(call).result, expected)); });
    EXPECT_EQ(events.launched("karyon::cholesky::upper_triangles"),
              batch != even && uses_gpu_kernels());
  }
}

TEST_P(CholeskyKernels, TilesShorterThanASectorLeaveTheUpperTriangleToASecondPass) {
  Random random(9);
  const auto expect_right = [&]<class T>(T /*scalar*/, int n) {
    for (const Op op : {Op::factor, Op::invert}) {
      CholeskyCall<T> call = random_call<T>(random, op, 3, n);
      call.in = Layout::left;
      call.out = Layout::left;
      const Events events = record([&] { EXPECT_TRUE(is_right(call)); });
      EXPECT_EQ(events.launched("karyon::cholesky::upper_triangles"), uses_gpu_kernels());
    }
  };
  expect_right(float{}, 57);
  expect_right(double{}, 74);
  expect_right(Kokkos::complex<float>{}, 42);
  expect_right(Z{}, 49);
}

// A GPU's workspace holds fewer matrices than these.
TEST_P(CholeskyKernels, ABatchMayTakeSeveralRounds) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU works in rounds";
  Random random(10);
  for (const Op op : {Op::factor, Op::chi_square}) {
    CholeskyCall<Z> call = random_call<Z>(random, op, 3, 130);
    if (op == Op::chi_square) call.b = random_sides<Z>(random, 3, 130, 2);
    call.packed = true;
    const CholeskyOutcome few = outcome(call);
    call.a = repeated(call.a, 720);
    call.b = repeated(call.b, 720);
    EXPECT_TRUE(same(outcome(call).result, repeated(few.result, 720)));
  }
}

// Threads take the rows of a long batch in several bands, and those of SOA side by side.
TEST_P(CholeskyKernels, LongBatchesInBandsMatchTheReference) {
  Random random(14);
  const int batch = on_gpu()             ? 6000
                    : uses_gpu_kernels() ? 4 * gpu_limits().multiprocessors + 3
                                         : 40;
  for (const Op op : {Op::solve, Op::chi_square, Op::downdate}) {
    CholeskyCall<float> call = random_call<float>(random, op, 7, 35, {Triangle::upper, true});
    if (op != Op::downdate) call.b = random_sides<float>(random, 7, 35, op == Op::solve ? 1 : 2);
    call.a = repeated(call.a, batch);
    call.b = repeated(call.b, batch);
    call.in = Layout::left;
    call.packed = op == Op::solve;
    for (int m = 0; m < batch; ++m) call.sizes.push_back(m % 5 == 0 ? 35 : m % 13 - 1);
    const Events events = record([&] { EXPECT_TRUE(is_right(call)); });
    EXPECT_EQ(events.launched(op == Op::downdate ? "karyon::cholesky::rotate_in_bands"
                                                 : "karyon::cholesky::substitute_in_bands"),
              uses_gpu_kernels());
  }
}

TEST_P(CholeskyKernels, ReachesEachAlgorithm) {
  const auto reaches = [](Op op, int n, int columns, const std::string& on_gpu,
                          const std::string& on_host) {
    const Events events = record([&] {
      outcome<float>({op, zeros<float>(8, n, n), zeros<float>(8, n, columns)});
    });
    return events.launched("karyon::cholesky::" + (uses_gpu_kernels() ? on_gpu : on_host));
  };
  EXPECT_TRUE(reaches(Op::invert, 0, 0, "empty", "empty"));
  EXPECT_TRUE(reaches(Op::invert, 10, 0, "in_registers", "in_lanes"));
  EXPECT_TRUE(reaches(Op::invert, 11, 0, "matrices_in_grids", "in_lanes"));
  EXPECT_TRUE(reaches(Op::solve, 20, 1, "columns_in_grids", "in_lanes"));
  EXPECT_TRUE(reaches(Op::solve, 20, 20, "columns_from_one_tile", "in_lanes"));
  EXPECT_TRUE(reaches(Op::solve, 2, 1000, "columns_from_one_tile", "in_panels"));
  EXPECT_TRUE(reaches(Op::log_determinant, 129, 0, "factor_tiles", "in_panels"));
  EXPECT_TRUE(reaches(Op::solve, 129, 3, "substitute_in_bands", "in_panels"));
  EXPECT_TRUE(reaches(Op::solve, 129, 20, "solve_tiles", "in_panels"));
  EXPECT_TRUE(reaches(Op::multiply, 5, 9, "multiply_by_entries", "in_lanes"));
  EXPECT_TRUE(reaches(Op::multiply, 129, 9, "multiply_tiles", "in_panels"));
  EXPECT_TRUE(reaches(Op::update, 129, 1, "rotate_in_bands", "rotate_rows"));
}

TEST_P(CholeskyKernels, TakesNoWorkspaceUpToOrder32) {
  for (const int n : {1, 10, 32}) {
    for (const Op op : all_ops) {
      const Events events = record([&] {
        for (const int batch : {1, 9})
          outcome<Z>({op, zeros<Z>(batch, n, n), zeros<Z>(batch, n, op < Op::update ? 40 : 1)});
      });
      EXPECT_EQ(events.bytes_under("karyon::"), 0U) << n;
    }
  }
}

}  // namespace

}  // namespace karyon::test
