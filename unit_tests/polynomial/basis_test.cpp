// Products, prepared operands and transforms under an RnsBasis.
#include "backend/scalar.hpp"
#include "polynomial/polynomials.hpp"
#include "polynomial/shape.hpp"
#include "support/back_ends.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"
#include "support/refusals.hpp"

namespace karyon::test {
namespace {

class Basis : public OnEverySpace {
 protected:
  /// The largest has so many bits, and is not the first.
  static RnsBasis basis_of(int bits, int count, int n) {
    RnsBasis basis{check::ntt_primes(bits, count, n)};
    if (count > 1) basis.primes[0] = check::ntt_primes(23, 1, n)[0];
    return basis;
  }

  /// Of (items, terms, primes, N) words. Long ones have few coefficients that are not 0.
  template <class T>
  Array<T, 4> any_words(int items, int terms, const RnsBasis& basis, int n, bool sparse = false) {
    const auto words =
        random_rows<T>(random, items, terms, static_cast<int>(basis.primes.size()), n);
    for (std::size_t i = 0; i < words.size() && sparse && n > 64; ++i) {
      if (pick(random, 0, n / 3) != 0) words.data()[i] = 0;
    }
    return words;
  }

  /// y(item, i) is the sum over j of matrix(i, j) x(item, j), by shifting and adding.
  template <class Words, class T = typename Words::value_type>
  static Array<T, 4> by_shifts(const Words& matrix, const Words& x, const RnsBasis& basis) {
    const int n = x.extent_int(3);
    const auto y = zeros<T>(x.extent(0), matrix.extent(0), x.extent(2), n);
    for (std::size_t entry = 0; entry < matrix.size(); ++entry) {
      if (matrix.data()[entry] == 0) continue;
      auto row = static_cast<int>(entry);
      const int shift = detail::pop_digit(row, n);
      const int prime = detail::pop_digit(row, x.extent_int(2));
      const int column = detail::pop_digit(row, x.extent_int(1));
      const reference::detail::Wide q = basis.primes[prime];
      for (int i = 0; i < x.extent_int(0) * n; ++i) {
        const auto term = x(i / n, column, prime, i % n) % q * matrix.data()[entry] % q;
        T& sum = y(i / n, row, prime, (i % n + shift) % n);
        sum = static_cast<T>((sum + (i % n + shift < n ? term : q - term)) % q);
      }
    }
    return y;
  }

  template <class View>
  static auto first_terms(const View& words) {
    return Kokkos::subview(words, Kokkos::ALL, 0, Kokkos::ALL, Kokkos::ALL);
  }

  template <class T>
  void expect_products(const RnsBasis& basis, int n, int batch) {
    SCOPED_TRACE(testing::Message()
                 << "N = " << n << ", " << basis.primes.back() << ", batch " << batch);
    const auto a = any_words<T>(batch, 1, basis, n, true);
    const auto b = any_words<T>(batch, 1, basis, n);
    std::vector<T> expected;
    for (int item = 0; item < batch; ++item) {
      const auto one = [&](const Array<T, 4>& words) {
        return Array<T, 4>(&words(item, 0, 0, 0), 1, 1, words.extent(2), n);
      };
      std::ranges::copy(values(by_shifts(one(a), one(b), basis)), std::back_inserter(expected));
    }
    with_space([&]<class Space>(const Space& exec) {
      const auto left = place(exec, a, any_layout(random));
      const auto right = place(exec, b, any_layout(random));
      const auto c = place(exec, dirty<T>(batch, 1, a.extent(2), n), any_layout(random));
      if (pick(random, 0, 1) == 0) {
        negacyclic_multiply(exec, first_terms(left.view()), first_terms(right.view()),
                            first_terms(c.view()), basis);
      } else {
        NegacyclicPlan<T, Space> plan(exec, n, {.basis = basis});
        plan.multiply(exec, first_terms(left.view()), first_terms(right.view()),
                      first_terms(c.view()));
      }
      EXPECT_TRUE(same(values(c.read()), expected));
    });
  }

  /// The matrix is prepared from its coefficients, and then from its spectra in either order.
  template <class T>
  void expect_matrix_products(const RnsBasis& basis, int n, int batch) {
    SCOPED_TRACE(testing::Message()
                 << "N = " << n << ", " << basis.primes.back() << ", batch " << batch);
    const int rows = n > 4096 ? 2 : pick(random, 1, 3);
    const int columns = n > 4096 ? 2 : pick(random, 1, 3);
    const auto matrix = any_words<T>(rows, columns, basis, n, true);
    const auto x = any_words<T>(batch, columns, basis, n);
    const auto expected = by_shifts(matrix, x, basis);
    with_space([&]<class Space>(const Space& exec) {
      NegacyclicPlan<T, Space> plan(exec, n, {.terms = columns, .basis = basis});
      const auto entries = place(exec, matrix, any_layout(random));
      const auto expect_right = [&](const PreparedOperand<T, Space>& prepared) {
        const auto y = place(exec, dirty<T>(batch, rows, x.extent(2), n), any_layout(random));
        plan.multiply(exec, prepared, place(exec, x, any_layout(random)).view(), y.view());
        EXPECT_TRUE(same(y.read(), expected));
      };
      expect_right({exec, plan, entries.view()});
      if (n == 1) return;
      const auto order = static_cast<SpectrumOrder>(pick(random, 0, 1));
      NegacyclicNttPlan<Space> ntt(exec, n, basis, order);
      for (int row = 0; row < rows; ++row) {
        const auto own =
            Kokkos::subview(entries.view(), row, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
        ntt.forward(exec, own, own);
      }
      expect_right({exec, plan, Spectra{entries.view(), order}});
    });
  }

  Random random{23};
};

KARYON_ON_EVERY_SPACE(Basis);

TEST_P(Basis, ProductsOfEachLengthUnderEachSizeOfPrime) {
  for (int n = 1; n <= 4096; n *= 2) {
    const auto batch = [&] {
      return pick(random, 0, 2) == 0 ? 1 : pick(random, 2, n > 512 ? 3 : 19);
    };
    for (const int bits : {30, 50, 62})
      expect_products<uint64_t>(basis_of(bits, pick(random, 1, 4), n), n, batch());
    for (const int bits : {30, 32}) expect_products<uint32_t>(basis_of(bits, 3, n), n, batch());
  }
}

TEST_P(Basis, LongProducts) {
  for (int n = 8192; n <= 1 << 17; n *= simulated ? 16 : 2) {
    for (const int bits : {30, 50, 62})
      expect_products<uint64_t>(basis_of(bits, 2, n), n, n == 8192 ? 2 : 1);
    expect_products<uint32_t>(basis_of(32, 2, n), n, 1);
  }
}

TEST_P(Basis, ManyProductsOfAFewBlocks) {
  const int batch = uses_gpu_kernels() ? gpu_limits().multiprocessors / 3 + 1 : 1;
  for (const int n : {8192, 16384}) {
    expect_products<uint32_t>(basis_of(30, 3, n), n, batch);
    expect_products<uint64_t>(basis_of(30, 3, n), n, batch);
    if (!simulated || n == 8192) expect_matrix_products<uint32_t>(basis_of(30, 3, n), n, batch);
  }
}

TEST_P(Basis, MatricesFromCoefficientsOrSpectra) {
  for (int n = 1; n <= 8192; n *= 2) {
    const int batch = n > 512 ? 2 : pick(random, 1, 19);
    for (const int bits : {30, 50, 62})
      expect_matrix_products<uint64_t>(basis_of(bits, pick(random, 1, 3), n), n, batch);
    expect_matrix_products<uint32_t>(basis_of(pick(random, 30, 31), 2, n), n, batch);
  }
  if (!simulated) expect_matrix_products<uint64_t>(basis_of(50, 2, 1 << 17), 1 << 17, 1);
}

TEST_P(Basis, InterleavedItemsAndPrimesGoThroughTheBufferInParts) {
  for (int trial = 0; trial < 8; ++trial) {
    expect_products<uint64_t>(basis_of(50, 9, 512), 512, trial % 2 == 0 ? 1 : 11);
    expect_matrix_products<uint32_t>(basis_of(30, 3, 512), 512, 21);
  }
  if (on_gpu()) expect_products<uint64_t>(basis_of(50, 35, 1 << 16), 1 << 16, 4);
}

TEST_P(Basis, TransformsAndPointwiseProductsAreThoseOfEachPrime) {
  const auto on_words = [&]<class T>(T, int bits, int n) {
    SCOPED_TRACE(testing::Message() << "N = " << n << ", " << bits << " bits");
    const RnsBasis basis = basis_of(bits, 3, n);
    const int batch = n > 512 ? 2 : pick(random, 1, 19);
    const auto order = static_cast<SpectrumOrder>(pick(random, 0, 1));
    const auto a = random_rows<T>(random, batch, 3, n);
    const auto shared = random_rows<T>(random, 1, 3, n);
    with_space([&]<class Space>(const Space& exec) {
      const auto steps = [&](NegacyclicNttPlan<Space>& plan, const auto& input, const auto& factor,
                             const auto& output) {
        plan.forward(exec, input, output);
        plan.multiply_add(exec, input, factor, output);
        plan.multiply(exec, output, input, output);
        plan.inverse(exec, output, output);
      };
      const auto input = place(exec, a, any_layout(random));
      const auto factor = place(exec, shared, any_layout(random));
      const auto together = place(exec, dirty<T>(batch, 3, n), any_layout(random));
      const auto apart = place(exec, dirty<T>(batch, 3, n));
      NegacyclicNttPlan<Space> plan(exec, n, basis, order);
      steps(plan, input.view(), factor.view(), together.view());
      for (int prime = 0; prime < 3; ++prime) {
        const auto own = [&](const auto& words) {
          return Kokkos::subview(words.view(), Kokkos::ALL, prime, Kokkos::ALL);
        };
        NegacyclicNttPlan<Space> alone(exec, n, {basis.primes[prime]}, order);
        EXPECT_EQ(plan.modulus(prime).root, alone.modulus().root);
        steps(alone, own(input), own(factor), own(apart));
      }
      EXPECT_TRUE(same(together.read(), apart.read()));
    });
  };
  for (const int n : {2, 8, 32, 256, 1024, 8192}) {
    for (const int bits : {30, 50, 62}) on_words(uint64_t{}, bits, n);
    for (const int bits : {30, 32}) on_words(uint32_t{}, bits, n);
  }
}

TEST_P(Basis, OnePreparedPolynomialTakesItsOwnRootsAndOneLaunch) {
  const RnsBasis basis{{17, 97}, {8, 47}};
  const auto key = any_words<uint32_t>(1, 1, basis, 4);
  const auto x = any_words<uint32_t>(5, 1, basis, 4);
  const auto spectra = dirty<uint32_t>(2, 4);
  for (int prime = 0; prime < 2; ++prime)
    reference::negacyclic_ntt(Array<uint32_t, 2>(&key(0, 0, prime, 0), 1, 4),
                              Array<uint32_t, 2>(&spectra(prime, 0), 1, 4),
                              {basis.primes[prime], basis.roots[prime]});
  with_space([&]<class Space>(const Space& exec) {
    NegacyclicPlan<uint32_t, Space> plan(exec, 4, {.basis = basis});
    const PreparedOperand<uint32_t, Space> prepared(exec, plan,
                                                    Spectra{place(exec, spectra).view()});
    const auto input = place(exec, x);
    const auto y = place(exec, dirty<uint32_t>(5, 1, 2, 4));
    const Events events = record(
        [&] { plan.multiply(exec, prepared, first_terms(input.view()), first_terms(y.view())); });
    EXPECT_EQ(events.kernels.size(), 1U);
    EXPECT_TRUE(same(y.read(), by_shifts(key, x, basis)));
  });
}

TEST(BasisArguments, AreRefusedByName) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto a = zeros<uint32_t>(2, 2, 8);
  const auto c = dirty<uint32_t>(2, 2, 8);
  const auto refused = [&](const char* words, const RnsBasis& basis) {
    EXPECT_TRUE(refuses(words, [&] { negacyclic_multiply(Host(), a, a, c, basis); }));
    EXPECT_TRUE(same(c, dirty<uint32_t>(2, 2, 8)));
  };
  refused("primes[1] is 17, which repeats primes[0]; expected distinct", {{17, 17}});
  refused("primes[1] is 33; expected a prime", {{17, 33}});
  refused("primes[0] is 41, which is 9 modulo 2N = 16; expected 1", {{41, 17}});
  refused("primes[1] is 18446744069414584321; expected a prime below 2^62", {{17, goldilocks}});
  refused("primes[1] is 576460752300015617; expected one that fits the 32-bit", {{17, prime59}});
  refused("the basis has 0 primes", {});
  refused("the basis has 1 roots; expected none, or one for each of its 2", {{17, 97}, {3}});
  refused("root is 2, whose power N = 8 is 62 modulo 97", {{17, 97}, {0, 2}});
  refused("a has extents (2, 2, 8); expected (2, 3, 8)", {{17, 97, 113}});

  const RnsBasis basis{{17, 97}};
  NegacyclicPlan<uint32_t, Host> plan(Host(), 8, {.basis = basis});
  NegacyclicPlan<uint32_t, Host> wrapping(Host(), 8);
  NegacyclicPlan<uint32_t, Host> other(Host(), 8, {.basis = RnsBasis{{97, 17}}});
  const auto rows = zeros<uint32_t>(2, 8);
  using Prepared = PreparedOperand<uint32_t, Host>;
  EXPECT_TRUE(refuses("a has rank 2, under an RnsBasis; expected (batch, primes, N)",
                      [&] { plan.multiply(Host(), rows, rows, rows); }));
  EXPECT_TRUE(refuses("a has rank 3, with no RnsBasis; expected (batch, N)",
                      [&] { wrapping.multiply(Host(), a, a, c); }));
  EXPECT_TRUE(refuses("operand has rank 3, under an RnsBasis", [&] { Prepared(Host(), plan, a); }));
  EXPECT_TRUE(refuses("operand holds spectra, but the plan has no NTT prime",
                      [&] { Prepared(Host(), wrapping, Spectra{zeros<uint32_t>(8)}); }));
  EXPECT_TRUE(refuses("prepared with another length or other options",
                      [&] { other.multiply(Host(), Prepared(Host(), plan, rows), a, c); }));
  EXPECT_TRUE(refuses("a modulus and a basis", [&] {
    NegacyclicPlan<uint32_t, Host>(Host(), 8, {.modulus = Modulus{17}, .basis = basis});
  }));
  EXPECT_TRUE(refuses("with signed elements",
                      [&] { NegacyclicPlan<int32_t, Host>(Host(), 8, {.basis = basis}); }));
  EXPECT_TRUE(refuses("N is 131072, with the modulus 3329; expected N up to 65536", [&] {
    NegacyclicPlan<uint32_t, Host>(Host(), 1 << 17, {.modulus = Modulus{3329}});
  }));
  EXPECT_TRUE(refuses("prime is 2; expected 0 to 1",
                      [&] { return NegacyclicNttPlan(Host(), 8, basis).modulus(2); }));
  EXPECT_TRUE(refuses("order is 2", [&] { NegacyclicFftPlan(Host(), 8, SpectrumOrder{2}); }));
  EXPECT_TRUE(refuses("expected one that fits the 32-bit",
                      [&] { NegacyclicNttPlan(Host(), 8).forward(Host(), rows, rows); }));
}

}  // namespace
}  // namespace karyon::test
