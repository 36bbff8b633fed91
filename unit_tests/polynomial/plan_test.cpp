// Plans for products, and prepared operands.
#include "polynomial/polynomials.hpp"
#include "support/back_ends.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class PolynomialPlan : public OnEverySpace {
 protected:
  template <class Vectors, class T = typename Vectors::value_type>
  static std::vector<T> apply(Random& random, const Vectors& matrix, const Vectors& x,
                              ProductOptions options) {
    std::vector<T> y;
    options.terms = std::max(options.terms, matrix.extent_int(1));
    with_space([&]<class Space>(const Space& exec) {
      NegacyclicPlan<T, Space> plan(exec, x.extent_int(2), options);
      const auto placed = place(exec, matrix, any_layout(random));
      const PreparedOperand<T, Space> prepared(exec, plan, placed.view());
      const auto output =
          place(exec, dirty<T>(x.extent(0), matrix.extent(0), x.extent(2)), any_layout(random));
      plan.multiply(exec, prepared, place(exec, x, any_layout(random)).view(), output.view());
      y = values(output.read());
    });
    return y;
  }

  template <class Vectors, class T = typename Vectors::value_type>
  static std::vector<T> by_reference(const Vectors& matrix, const Vectors& x,
                                     const ProductOptions& options = {}) {
    const auto y = zeros<T>(x.extent(0), matrix.extent(0), x.extent(2));
    if (options.modulus) {
      reference::negacyclic_matrix_multiply(matrix, x, y, *options.modulus);
    } else {
      reference::negacyclic_matrix_multiply(matrix, x, y);
    }
    return values(y);
  }

  template <class T>
  static void expect_reference(Random& random, int n, const ProductOptions& options) {
    const int columns = pick(random, 1, 3);
    const auto matrix = mapped<T>(
        random_rows<T>(random, pick(random, 1, 3), columns, n),
        [shift = pick(random, 0, 1) * pick(random, 0, 31)](T word) { return word >> shift; });
    const auto x = random_rows<T>(random, n > 128 ? 2 : pick(random, 1, 20), columns, n);
    EXPECT_EQ(apply(random, matrix, x, options), by_reference(matrix, x, options))
        << "N = " << n << ", method " << static_cast<int>(options.method) << ", " << sizeof(T);
  }

  /// Constant polynomials, each of whose products is c_k = A B (2k + 2 - N).
  template <class T>
  static void expect_constant_sums(T a, T b, int terms, int n, ProductMethod method) {
    Random random(9);
    const auto constant = [&](T value) {
      return mapped<T>(zeros<int>(1, terms, n), [&](int) { return value; });
    };
    const auto sums = mapped<T>(counting<int>(0, n), [&](int k) {
      return static_cast<uint64_t>(a) * static_cast<uint64_t>(b) * terms *
             static_cast<uint64_t>(2 * k + 2 - n);
    });
    EXPECT_TRUE(same(apply(random, constant(a), constant(b), {method}), sums))
        << a << " " << b << " " << terms << " " << n;
  }
};

KARYON_ON_EVERY_SPACE(PolynomialPlan);

TEST_P(PolynomialPlan, MultipliesRowsAndSharesAnOperand) {
  with_space([]<class Space>(const Space& exec) {
    Random random(1);
    for (const int n : {4, 64}) {
      NegacyclicPlan<int32_t, Space> first(exec, n);
      NegacyclicPlan<int32_t, Space> plan = std::move(first);
      const auto a = random_rows<int32_t>(random, 5, n);
      const auto b = random_rows<int32_t>(random, 5, n);
      const auto expected = zeros<int32_t>(5, n);
      reference::negacyclic_multiply(a, b, expected);
      const auto left = place(exec, a);
      const auto right = place(exec, b, Layout::left);
      const auto c = place(exec, dirty<int32_t>(5, n));
      plan.multiply(exec, left.view(), right.view(), c.view());
      EXPECT_TRUE(same(c.read(), expected));

      const auto row = [&](int i) { return Kokkos::subview(right.view(), i, Kokkos::ALL); };
      PreparedOperand<int32_t, Space> shared(exec, plan, row(4));
      shared.set(exec, plan, row(0));
      NegacyclicPlan<int32_t, Space> other_plan(exec, n);
      other_plan.multiply(exec, shared, left.view(), c.view());
      for (int i = 1; i < 5; ++i) std::copy_n(b.data(), n, &b(i, 0));
      reference::negacyclic_multiply(a, b, expected);
      EXPECT_TRUE(same(c.read(), expected));

      const auto none = place(exec, zeros<int32_t>(0, n));
      plan.multiply(exec, none.view(), none.view(), none.view());
      plan.multiply(exec, shared, none.view(), none.view());
    }
  });
}

TEST_P(PolynomialPlan, MatricesMatchTheReference) {
  Random random(2);
  for (int n = 1; n <= 1024; n *= 2) {
    for (const ProductMethod method : {ProductMethod::fft, ProductMethod::ntt}) {
      expect_reference<int32_t>(random, n, {method});
      expect_reference<uint64_t>(random, n, {method});
    }
    expect_reference<uint32_t>(random, n, {.modulus = Modulus{n % 3 == 1 ? 12289U : 4293918721U}});
    expect_reference<uint64_t>(random, n, {.modulus = Modulus{n % 3 == 1 ? goldilocks : prime59}});
    if (n <= 64) expect_reference<uint64_t>(random, n, {.modulus = Modulus{prime64}});
  }
}

TEST_P(PolynomialPlan, MatricesModuloAnyInteger) {
  Random random(8);
  for (const int n : {8, 256}) {
    for (const uint64_t q : {3329U, 8192U, 1000000U})
      expect_reference<uint32_t>(random, n, {.modulus = Modulus{q}});
    for (const uint64_t q : {uint64_t{10}, prime59 + 1, ~uint64_t{0}})
      expect_reference<uint64_t>(random, n, {.modulus = Modulus{q}});
  }
}

TEST_P(PolynomialPlan, TheMatrixOfMlDsa) {
  Random random(3);
  constexpr uint32_t q = 8380417;
  const ProductOptions options{.modulus = Modulus{q, 1753}};
  const auto matrix = random_array<uint32_t>(random, 0U, q - 1, 6, 5, 256);
  const auto x = random_array<uint32_t>(random, 0U, q - 1, 3, 5, 256);
  EXPECT_EQ(apply(random, matrix, x, options), by_reference(matrix, x, options));
}

TEST_P(PolynomialPlan, MoreItemsAndRowsThanAreTakenAtOnce) {
  Random random(4);
  const auto matrix = random_rows<int32_t>(random, 19, 1, 16);
  const auto x = random_rows<int32_t>(random, 3, 1, 16);
  const auto tiny = random_rows<int32_t>(random, 1, 2, 16);
  const auto many = random_rows<int32_t>(random, on_gpu() ? 80000 : 1100, 2, 16);
  for (const ProductMethod method : {ProductMethod::fft, ProductMethod::ntt}) {
    EXPECT_EQ(apply(random, matrix, x, {method}), by_reference(matrix, x));
    EXPECT_TRUE(same(apply(random, tiny, many, {method}), by_reference(tiny, many)));
  }
}

TEST_P(PolynomialPlan, SumsAreExactOnBothSidesOfEachSwitchOver) {
  for (int bits = 0; bits < 62; ++bits) {
    const auto size = [](int exponent) { return static_cast<int32_t>((1U << exponent) - 1); };
    const int of_a = std::min(bits, 31);
    const auto method = bits % 4 == 3 ? ProductMethod::ntt : ProductMethod::fft;
    expect_constant_sums(size(of_a), -size(bits - of_a), 4, 512, method);
    expect_constant_sums(-size(bits - of_a), size(of_a), 4, 512, method);
  }
  // The longest sums that the FFT takes, with every limb at its extreme, and then one more term.
  for (const auto& [n, terms] : {std::pair{1024, 12}, {2048, 6}, {4096, 3}, {8192, 1}}) {
    expect_constant_sums(0x7fff8000, 0x7fff8000, terms, n, ProductMethod::fft);
    expect_constant_sums<uint64_t>(0x7fff7fff7fff8000, 0x7fff7fff7fff8000, terms, n,
                                   ProductMethod::fft);
    expect_constant_sums(0x7fff8000, 0x7fff8000, terms + 1, n, ProductMethod::automatic);
  }
}

// At this length, a host sums four, three, two or one of the pairs that have one weight.
TEST_P(PolynomialPlan, PairsOfLargeLimbsStayExactInGroupsOfAnySize) {
  for (const int terms : {3, 4, 6, 7}) {
    expect_constant_sums<uint64_t>(0x7ffd7ffe7fff8000, 0x7ff17ff37ff78001, terms, 1024,
                                   ProductMethod::fft);
    expect_constant_sums(0x7ffd8000, 0x7ff18001, terms, 1024, ProductMethod::fft);
  }
}

TEST_P(PolynomialPlan, LongMatrices) {
  // Each entry is a multiple of a power of X, so that shifting and adding gives the answer.
  Random random(5);
  const int many = uses_gpu_kernels() ? gpu_limits().multiprocessors / 2 + 1 : 2;
  for (const auto& [n, rows, batch] :
       {std::array{8192, 2, 7}, {8192, 3, 1}, {8192, 19, 3}, {8192, 2, many}, {16384, 1, many}}) {
    const auto x = random_rows<uint64_t>(random, batch, 2, n);
    const auto matrix = zeros<uint64_t>(rows, 2, n);
    const auto y = zeros<uint64_t>(batch, rows, n);
    for (int entry = 0; entry < 2 * rows; ++entry) {
      const int shift = pick(random, 0, n - 1);
      const uint64_t factor = matrix(entry / 2, entry % 2, shift) = random();
      for (int i = 0; i < batch * n; ++i) {
        const int k = i % n;
        y(i / n, entry / 2, (k + shift) % n) +=
            (k + shift < n ? factor : 0 - factor) * x(i / n, entry % 2, k);
      }
    }
    // Room for many terms leaves a GPU's workspace room for few items.
    const ProductOptions options{.terms = uses_gpu_kernels() && batch != many ? 128 : 2};
    std::vector<uint64_t> found;
    const Events events = record([&] { found = apply(random, matrix, x, options); });
    EXPECT_TRUE(same(found, y));
    if (uses_gpu_kernels() && n == 8192 && (batch == many || batch == 1)) {
      EXPECT_EQ(events.launched("karyon::polynomial::apply_whole"), batch == many);
    }
  }
  constexpr int n = 8192;
  // Modulo a prime, -1 in each entry negates the sum of the terms.
  for (const uint64_t q : {goldilocks, prime62}) {
    const auto x = random_array<uint64_t>(random, uint64_t{1}, q / 2, 1, 2, n);
    const auto matrix =
        mapped<uint64_t>(counting<int>(0, 2, 2, n), [&](int i) { return i % n == 0 ? q - 1 : 0; });
    EXPECT_TRUE(same(apply(random, matrix, x, {.modulus = Modulus{q}}),
                     mapped<uint64_t>(counting<int>(0, 2, n),
                                      [&](int i) { return q - x(0, 0, i % n) - x(0, 1, i % n); })));
  }
}

TEST_P(PolynomialPlan, TheLongestSumNeedsEveryPrime) {
  if (simulated) GTEST_SKIP() << "too slow on simulated teams";
  // (q - 1)^2 is 1 modulo q, and the integer behind the last coefficient is nearly 2^148.
  constexpr int n = 1024;
  Random random(6);
  const auto minus_ones = mapped<uint64_t>(zeros<int>(1, 1024, n), [](int) { return prime64 - 1; });
  const auto sums = mapped<uint64_t>(counting<int>(0, n), [](int k) {
    return static_cast<uint64_t>(1024 * (2 * k + 2 - n)) + (2 * k + 2 < n ? prime64 : 0);
  });
  EXPECT_TRUE(same(apply(random, minus_ones, minus_ones, {.modulus = Modulus{prime64}}), sums));
}

TEST_P(PolynomialPlan, AnInexactMatrixKeepsTheBound) {
  Random random(7);
  for (const int32_t most : {999, 2147483647}) {
    const auto matrix = random_array<int32_t>(random, -most, most, 2, 3, 256);
    const auto x = random_array<int32_t>(random, -most, most, 3, 3, 256);
    const auto exact = by_reference(matrix, x);
    const auto found = apply(random, matrix, x, {ProductMethod::inexact_fft});
    EXPECT_LE(largest_wrapped_error(found, exact), 0.5 + 24 * 7 * 0x1p-53 * 768 * most * most);
    EXPECT_EQ(found == exact, most == 999) << "one FFT has too few bits for the large operands";
  }
}

TEST_P(PolynomialPlan, WorkspaceDoesNotGrowWithTheBatch) {
  with_space([]<class Space>(const Space& exec) {
    for (const int n : {64, simulated ? 8192 : 65536}) {
      const auto bytes = [&](int batch) {
        const Kokkos::View<int32_t**, Kokkos::LayoutRight, Space> a("a", batch, n);
        const Kokkos::View<int32_t**, Kokkos::LayoutRight, Space> c("c", batch, n);
        return record([&] { negacyclic_multiply(exec, a, a, c); }).bytes_under("karyon::");
      };
      const NegacyclicPlan<int32_t, Space> plan(exec, n);
      EXPECT_LE(bytes(n == 64 ? 5000 : 17), plan.bytes());
      const std::size_t threads = uses_gpu_kernels() ? 1 : exec.concurrency();
      EXPECT_LE(plan.bytes(), threads * std::size_t{uses_gpu_kernels() ? 180U : 40U} << 20);
    }
  });
}

}  // namespace
}  // namespace karyon::test
