// Packed and ragged batches.
#include "cholesky/calls.hpp"

namespace karyon::test {

namespace {

class CholeskyStorage : public CholeskySuite {
 protected:
  /// Each size from -1 to n + 1 may come. All outside a matrix's own square is NaN.
  template <class T>
  static void make_ragged(Random& random, CholeskyCall<T>& call) {
    const int n = call.a.extent_int(1);
    for (int m = 0; m < call.a.extent_int(0); ++m) {
      const int size = call.sizes.emplace_back(m == 0 ? n : pick(random, -1, n + 1));
      for (int i = std::max(size, 0); i < n; ++i) {
        for (int j = 0; j < n; ++j) call.a(m, i, j) = call.a(m, j, i) = NAN;
        for (std::size_t c = 0; c < call.b.extent(2); ++c) call.b(m, i, c) = NAN;
      }
    }
  }

  template <class T>
  static void expect_each_call_right(Random& random, int batch, int n, bool ragged) {
    for (const Op op : all_ops) {
      auto call = random_call<T>(random, op, batch, n);
      call.packed = !ragged || pick(random, 0, 2) == 0;
      if (ragged) make_ragged(random, call);
      EXPECT_TRUE(is_right(call)) << call.packed << ", layout " << static_cast<int>(call.in) << ", "
                                  << call.b.extent(2) << " columns";
    }
  }

  static void expect_each_order_right(bool ragged) {
    Random random(1);
    for (const int n : {0, 1, 2, 3, 4, 7, 10, 11, 16, 23, 32, 33, 70}) {
      const int batch = n <= 10 ? 70 : n <= 32 ? 19 : 5;
      expect_each_call_right<double>(random, batch, n, ragged);
      if (n % 2 == 0) expect_each_call_right<Kokkos::complex<double>>(random, batch, n, ragged);
      if (n % 2 == 1) expect_each_call_right<float>(random, batch, n, ragged);
    }
  }
};

KARYON_ON_EVERY_SPACE(CholeskyStorage);

TEST_P(CholeskyStorage, AKnownPackedMatrix) {
  with_space([](const auto& exec) {
    const auto a = place(exec, array_of<double>({4, 12, 37, -16, -43, 98}, 1, 6));
    const auto z = place(exec, array_of<double>({1, 1, 1}, 1, 3));
    const auto y = place(exec, dirty<double>(1, 3));
    const auto info = place(exec, dirty<int>(1));
    const Packed l{a.view()};
    cholesky_factor(exec, l, l, info.view());
    EXPECT_TRUE(same(a.read(), std::vector{2, 6, 1, -8, 5, 3}));
    cholesky_multiply(exec, l, z.view(), y.view());
    EXPECT_TRUE(same(y.read(), std::vector{2, 7, 0}));
    cholesky_whiten(exec, l, y.view(), y.view(), info.view(), {.factored = true});
    EXPECT_TRUE(same(y.read(), std::vector{1, 1, 1}));
  });
}

TEST_P(CholeskyStorage, ASizeOutOfRangeWritesOnlyItsInfo) {
  Random random(2);
  const CholeskyCall<double> call{.op = Op::invert,
                                  .a = random_matrices<double>(random, 5, 5),
                                  .out = Layout::right,
                                  .sizes = {0, 2, 5, -1, 6}};
  const CholeskyOutcome found = outcome(call);
  EXPECT_EQ(found.info, (std::vector{0, 0, 0, -1, -1}));
  EXPECT_EQ(std::ranges::count(values(found.result), 77), 125 - 4 - 25);
  EXPECT_TRUE(matches_reference(call, found));
}

TEST_P(CholeskyStorage, PackedBatchesMatchTheReference) { expect_each_order_right(false); }

TEST_P(CholeskyStorage, RaggedBatchesMatchTheReference) { expect_each_order_right(true); }

// On a GPU, each team then takes a whole matrix, and inverts it in place.
TEST_P(CholeskyStorage, ALongRaggedBatchRepeatsTheBitsOfAShortOne) {
  constexpr int distinct = 6;
  const int n = on_gpu() ? 66 : 35;
  const int batch = uses_gpu_kernels() ? 1680 : 30;
  Random random(3);
  for (const Op op : {Op::factor, Op::invert, Op::solve, Op::multiply}) {
    CholeskyCall<float> call = random_call<float>(random, op, distinct, n);
    if (!call.gives_matrices()) call.b = random_sides<float>(random, distinct, n, 33);
    call.in = Layout::right;
    call.sizes = {n, 3, 0, on_gpu() ? 33 : 0, 0, 0};
    const CholeskyOutcome few = outcome(call);
    EXPECT_TRUE(matches_reference(call, few));
    call.a = repeated(call.a, batch);
    call.b = repeated(call.b, batch);
    for (int m = distinct; m < batch; ++m) call.sizes.push_back(call.sizes[m % distinct]);
    EXPECT_TRUE(same(outcome(call).result, repeated(few.result, batch))) << static_cast<int>(op);
  }
}

}  // namespace

}  // namespace karyon::test
