#include "polynomial/polynomials.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

constexpr std::array all_methods{ProductMethod::automatic, ProductMethod::fft, ProductMethod::ntt};

class Polynomial : public OnEverySpace {
 protected:
  /// `how` is a ProductMethod or a Modulus.
  template <class Operand, class How = ProductMethod, class T = typename Operand::value_type>
  static std::vector<T> multiply(const Operand& a, const Operand& b, How how = {},
                                 std::array<Layout, 3> layout = {}) {
    std::vector<T> c;
    with_space([&](const auto& exec) {
      const auto output = place(exec, dirty<T>(a.extent(0), a.extent(1)), layout[2]);
      negacyclic_multiply(exec, place(exec, a, layout[0]).view(), place(exec, b, layout[1]).view(),
                          output.view(), how);
      c = values(output.read());
    });
    return c;
  }

  template <class Operand, class... AnyModulus>
  static auto by_reference(const Operand& a, const Operand& b, AnyModulus... modulus) {
    const auto c = zeros<typename Operand::value_type>(a.extent(0), a.extent(1));
    reference::negacyclic_multiply(a, b, c, modulus...);
    return values(c);
  }

  static std::array<Layout, 3> any_layouts(Random& random) {
    return {any_layout(random), any_layout(random), any_layout(random)};
  }

  /// In 64-bit words, and in 32-bit ones where the modulus fits them.
  static void expect_reference_modulo(Random& random, uint64_t q, int n) {
    SCOPED_TRACE(testing::Message() << "q = " << q << ", N = " << n);
    const auto a = random_rows<uint64_t>(random, 3, n);
    const auto b = random_rows<uint64_t>(random, 3, n);
    EXPECT_EQ(multiply(a, b, Modulus{q}, any_layouts(random)), by_reference(a, b, Modulus{q}));
    if (q >> 32 != 0) return;
    const auto narrow_a = random_rows<uint32_t>(random, 3, n);
    const auto narrow_b = random_rows<uint32_t>(random, 3, n);
    EXPECT_EQ(multiply(narrow_a, narrow_b, Modulus{q}, any_layouts(random)),
              by_reference(narrow_a, narrow_b, Modulus{q}));
  }

  /// The product of two constant rows is c_k = A B (2k + 2 - N).
  template <class T, class How>
  static void expect_constant_product(T a, T b, int n, How how) {
    const auto c = mapped<T>(counting<int>(0, 1, n), [&](int k) {
      return static_cast<uint64_t>(a) * static_cast<uint64_t>(b) *
             static_cast<uint64_t>(2 * k + 2 - n);
    });
    EXPECT_TRUE(same(multiply(square_wave(a, n, n), square_wave(b, n, n), how), c))
        << a << " " << b << " " << n;
  }

  /// Waves of each size, whose product is a multiple of that of waves of size 1.
  class Waves {
   public:
    Waves(int n, int run)
        : n_(n),
          run_(run),
          unit_(array_of<uint64_t>(
              by_reference(square_wave<uint64_t>(1, n, run), square_wave<uint64_t>(1, n, run)),
              n)) {}

    template <class T>
    void expect_product(T a, T b, ProductMethod method) const {
      const auto c = mapped<T>(unit_, [&](uint64_t unit) {
        return static_cast<uint64_t>(a) * static_cast<uint64_t>(b) * unit;
      });
      EXPECT_TRUE(same(multiply(square_wave(a, n_, run_), square_wave(b, n_, run_), method), c))
          << a << " " << b << ", N = " << n_ << ", run " << run_;
    }

   private:
    int n_;
    int run_;
    Array<uint64_t, 1> unit_;
  };
};

KARYON_ON_EVERY_SPACE(Polynomial);

TEST_P(Polynomial, SmallCases) {
  EXPECT_EQ(multiply(counting<int32_t>(1, 1, 4), counting<int32_t>(5, 1, 4)),
            (std::vector{-56, -36, 2, 60}));
  EXPECT_EQ(multiply(counting<uint32_t>(1, 1, 4), counting<uint32_t>(5, 1, 4), Modulus{17}),
            (std::vector<uint32_t>{12, 15, 2, 9}));
  EXPECT_EQ(multiply(counting<uint32_t>(1, 1, 4), counting<uint32_t>(5, 1, 4), Modulus{3329}),
            (std::vector<uint32_t>{3273, 3293, 2, 60}));
  EXPECT_EQ(multiply(counting<uint32_t>(1, 1, 4), counting<uint32_t>(5, 1, 4), Modulus{10}),
            (std::vector<uint32_t>{4, 4, 2, 0}));
  EXPECT_EQ(multiply(array_of<uint64_t>({3780255914740878}, 1, 1),
                     array_of<uint64_t>({3724197286470134}, 1, 1), Modulus{4503599627370486}),
            std::vector<uint64_t>{229641522601752});
  const auto unreduced = array_of<uint64_t>({~uint64_t{0}}, 1, 1);
  EXPECT_EQ(multiply(unreduced, unreduced, Modulus{goldilocks}),
            std::vector<uint64_t>{18446744056529682436U});
  const auto x = array_of<uint32_t>({1852004666}, 1, 1);
  EXPECT_EQ(multiply(x, x, Modulus{2145390593}), std::vector<uint32_t>{364272609});
  EXPECT_TRUE(multiply(zeros<int32_t>(0, 1024), zeros<int32_t>(0, 1024)).empty());
}

TEST_P(Polynomial, OperandsThatDefeatOneFftOrOneNtt) {
  constexpr int32_t lowest = std::numeric_limits<int32_t>::min();
  for (const ProductMethod method : all_methods) {
    EXPECT_EQ(
        multiply(square_wave(2147483647, 1024, 1024), square_wave(999, 1024, 1024), method)[12],
        997002);
    expect_constant_product(2147483647, 999, 1024, method);
    expect_constant_product(lowest, -(1 << 22), 1024, method);
  }
}

TEST_P(Polynomial, ExactOnBothSidesOfEachSwitchOver) {
  // Waves have the largest coefficients for their norms. Steps of 2^(1/2) pass every limit.
  const auto size = [](int halves) { return std::exp2(halves / 2.0) * 0.9999 + 1; };
  const int step = simulated ? 5 : 1;  // simulated teams are slow, and share the host's schedule
  const std::array<std::pair<int, int>, 7> shapes{
      {{64, 1}, {256, 256}, {1024, 1024}, {1024, 1}, {1024, 37}, {4096, 4096}, {8192, 8192}}};
  for (const auto& [n, run] : shapes) {
    const Waves waves(n, run);
    for (int half_bits = 0; half_bits<124; half_bits += n> 1024 ? 2 * step - 1 : step) {
      const int of_a = std::min(half_bits, 62);
      const auto a = static_cast<int32_t>(size(of_a));
      const auto b = -static_cast<int32_t>(size(half_bits - of_a));
      waves.expect_product(a, b, ProductMethod::fft);
      waves.expect_product(b, a, ProductMethod::ntt);
    }
  }
  for (const int run : {1, 37, 512}) {
    const Waves waves(512, run);
    for (int half_bits = 0; half_bits < 127; half_bits += step) {
      const auto a = static_cast<uint64_t>(size(half_bits));
      waves.expect_product(a, 0 - a, ProductMethod::fft);
      waves.expect_product(a, 0 - a, ProductMethod::ntt);
      waves.expect_product(a, uint64_t{0x7fff7fff7fff8000}, ProductMethod::fft);
      waves.expect_product(uint64_t{999}, a, ProductMethod::fft);
    }
  }
}

TEST_P(Polynomial, OneFftIsNearlyRightAtAnySize) {
  Random random(4);
  for (const int n : {4, 64, 1024}) {
    for (const int32_t most : {9, 2147483647}) {
      const auto a = random_rows<int32_t>(random, 3, n);
      const auto b = random_array<int32_t>(random, -most, most, 3, n);
      const auto exact = by_reference(a, b);
      const auto found = multiply(a, b, ProductMethod::inexact_fft, any_layouts(random));
      const double bound = 0.5 + 21 * std::log2(n) * 0x1p-53 * n * 0x1p31 * most;
      EXPECT_LE(largest_wrapped_error(found, exact), bound) << n << " " << most;
    }
  }
}

TEST_P(Polynomial, ExactForSquareWavesOfExtremeLimbs) {
  for (const int run : {1, 2, 37, 512}) {
    for (const int32_t b_value : {15, 500000, 0x7fff7fff}) {
      const auto a = square_wave(0x7fff8000, 1024, run);
      const auto b = square_wave(b_value, 1024, run);
      const auto c = by_reference(a, b);
      for (const ProductMethod method : all_methods)
        EXPECT_TRUE(same(multiply(b, a, method), c)) << run;
    }
  }
}

TEST_P(Polynomial, MatchesTheReferenceForEachLength) {
  Random random(1);
  for (int n = 1; n <= 4096; n *= 2) {
    SCOPED_TRACE(n);
    const int batch = n > 512 ? 2 : pick(random, 9, 19);
    const auto a = random_rows<int32_t>(random, batch, n);
    const auto b = random_rows<int32_t>(random, batch, n);
    const auto c = array_of<int32_t>(by_reference(a, b), batch, n);
    for (const ProductMethod method : all_methods) {
      EXPECT_TRUE(same(multiply(a, b, method, any_layouts(random)), c));
      EXPECT_TRUE(same(
          multiply(converted<uint32_t>(a), converted<uint32_t>(b), method, any_layouts(random)),
          converted<uint32_t>(c)));
    }
    const auto wide_a = random_rows<uint64_t>(random, batch, n);
    const auto wide_b = random_rows<uint64_t>(random, batch, n);
    const auto wide_c = by_reference(wide_a, wide_b);
    for (const ProductMethod method : all_methods)
      EXPECT_EQ(multiply(wide_a, wide_b, method, any_layouts(random)), wide_c);
  }
}

TEST_P(Polynomial, MatchesTheReferenceModuloAnyPrime) {
  Random random(2);
  for (const uint64_t q : {uint64_t{12289}, uint64_t{998244353}, uint64_t{1073479681},
                           uint64_t{2145390593}, uint64_t{4293918721}, prime50,
                           uint64_t{576460752303415297}, prime62, goldilocks, prime64}) {
    for (const int n : {2, 8, 16, 128, 256, 512}) expect_reference_modulo(random, q, n);
  }
}

TEST_P(Polynomial, MatchesTheReferenceModuloAnyInteger) {
  Random random(7);
  // 3329 is an NTT prime up to N = 128. 1025 and 2^32 + 1 are 1 modulo 2N, but not prime.
  const std::vector<uint64_t> moduli{2,
                                     3,
                                     1025,
                                     3329,
                                     8192,
                                     0xffffffff,
                                     0x100000000,
                                     0x100000001,
                                     uint64_t{1} << 63,
                                     uint64_t{3} << 62,
                                     ~uint64_t{1},
                                     ~uint64_t{0}};
  for (const uint64_t q : moduli) {
    for (const int n : {4, 128, 256}) expect_reference_modulo(random, q, n);
  }
  for (int twos = 0; twos < 63; ++twos) {
    const uint64_t odd = random() >> pick(random, twos, 62) | 3;
    expect_reference_modulo(random, odd << twos, twos % 2 == 0 ? 8 : 32);
  }
}

/// Wrapping products whose b has three terms, so that shifting and adding gives the answer. The
/// rows of b differ in size, and so in the primes that they need.
std::array<Array<uint64_t, 2>, 3> sparse_products(Random& random, int batch, int n) {
  const auto a = random_rows<uint64_t>(random, batch, n);
  const auto b = zeros<uint64_t>(batch, n);
  const auto c = zeros<uint64_t>(batch, n);
  for (int term = 0; term < 3 * batch; ++term) {
    const int row = term / 3;
    const int shift = pick(random, 0, n - 1);
    const uint64_t factor = random() >> row % 3 * 28;
    b(row, shift) += factor;
    for (int k = 0; k < n; ++k)
      c(row, (k + shift) % n) += (k + shift < n ? factor : 0 - factor) * a(row, k);
  }
  return {a, b, c};
}

TEST_P(Polynomial, TheLargestLimbsOfBothOperandsStayExact) {
  for (const int n : {16, 2048, 4096, 8192}) {
    expect_constant_product(uint32_t{0x7fff8000}, uint32_t{0x7fff8001}, n, ProductMethod::fft);
    expect_constant_product(uint64_t{0x7fff7fff7fff8000}, uint64_t{0x7fff7fff7fff8001}, n,
                            ProductMethod::fft);
  }
}

TEST_P(Polynomial, ManyProductsOfAFewBlocks) {
  Random random(4);
  const int batch = uses_gpu_kernels() ? 2 * gpu_limits().multiprocessors + 1 : 3;
  for (const int n : {8192, 16384}) {
    const auto rows = sparse_products(random, batch, n);
    const Events events = record(
        [&] { EXPECT_TRUE(same(multiply(rows[0], rows[1], ProductMethod::ntt), rows[2])) << n; });
    EXPECT_EQ(events.launched("karyon::polynomial::multiply_whole"), uses_gpu_kernels());
    EXPECT_TRUE(same(multiply(converted<int32_t>(rows[0]), converted<int32_t>(rows[1]),
                              ProductMethod::ntt, any_layouts(random)),
                     converted<int32_t>(rows[2])))
        << n;
  }
}

TEST_P(Polynomial, MoreLongProductsThanAreMeasuredAtOnce) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU measures in rounds, and simulated teams are too slow";
  Random random(6);
  const auto [a, b, c] = sparse_products(random, 1100, 32768);
  EXPECT_TRUE(same(multiply(a, b, ProductMethod::ntt), c));
}

TEST_P(Polynomial, LongProducts) {
  Random random(3);
  for (const int n : {8192, 16384, 32768, 65536}) {
    const int batch = n == 65536 && on_gpu() ? 53 : 2;  // more than a GPU takes at once
    const auto [a, b, c] = sparse_products(random, batch, n);
    EXPECT_TRUE(same(multiply(a, b, ProductMethod::automatic, any_layouts(random)), c)) << n;
    EXPECT_TRUE(same(multiply(converted<int32_t>(a), converted<int32_t>(b)), converted<int32_t>(c)))
        << n;
  }
  expect_constant_product(uint64_t{1} << 63 | 1, uint64_t{1} << 63 | 3, 65536, ProductMethod::ntt);
  // The largest integers that any call meets: (q - 1)^2 (2k + 2 - N) is 2k + 2 - N modulo q.
  for (const uint64_t q : {goldilocks, prime64, ~uint64_t{0}, ~uint64_t{1}}) {
    const auto minus_ones = square_wave(q - 1, 65536, 65536);
    EXPECT_TRUE(same(multiply(minus_ones, minus_ones, Modulus{q}),
                     mapped<uint64_t>(counting<int>(0, 1, 65536), [&](int k) {
                       return static_cast<uint64_t>(2 * k + 2 - 65536) + (k < 32767 ? q : 0);
                     })));
  }
}

TEST_P(Polynomial, EachLengthUnderAWideModulus) {
  Random random(5);
  for (int n = 1024; n <= 16384; n *= 2) {
    for (const uint64_t q :
         {goldilocks, prime30, prime50, prime62, prime62 + 1, uint64_t{1} << 40}) {
      const auto a = random_rows<uint64_t>(random, 2, n);
      const auto b = zeros<uint64_t>(2, n);
      const int shift = pick(random, 1, n - 1);
      const uint64_t factor = b(0, shift) = b(1, shift) = random();
      const auto c = mapped<uint64_t>(counting<int>(0, 2, n), [&](int i) {
        const uint64_t term = reference::detail::Wide{a(i / n, (i - shift + n) % n)} * factor % q;
        return i % n < shift ? (q - term) % q : term;
      });
      EXPECT_TRUE(same(multiply(a, b, Modulus{q}, any_layouts(random)), c)) << q << " " << n;
    }
  }
}

TEST_P(Polynomial, AnyOperandMayHaveItsItemsInterleaved) {
  Random random(6);
  for (int interleaved = 1; interleaved < 8; ++interleaved) {
    const int batch = pick(random, 8, 70);
    const int n = interleaved == 1 || interleaved == 6 ? 16 : 512;
    const auto a = random_rows<int32_t>(random, batch, n);
    const auto b = random_rows<int32_t>(random, batch, n);
    const auto layout = [&](int bit) {
      return (interleaved & bit) != 0 ? Layout::left : Layout::padded;
    };
    EXPECT_TRUE(same(multiply(a, b, ProductMethod::automatic, {layout(1), layout(2), layout(4)}),
                     by_reference(a, b)))
        << interleaved;
  }
}

TEST_P(Polynomial, MoreInterleavedItemsThanAreStagedAtOnce) {
  Random random(7);
  constexpr int n = 512;
  const int batch = on_gpu() ? 9001 : uses_gpu_kernels() ? 9 : 1501;
  const auto a = random_rows<uint32_t>(random, batch, n);
  // Item i is multiplied by i + 1.
  const auto b = mapped<uint32_t>(counting<int>(0, batch, n),
                                  [](int i) { return i % n == 0 ? i / n + 1 : 0; });
  const auto c = mapped<uint32_t>(counting<int>(0, batch, n),
                                  [&](int i) { return a(i / n, i % n) * b(i / n, 0); });
  EXPECT_TRUE(same(
      multiply(a, b, ProductMethod::automatic, {Layout::left, Layout::left, Layout::left}), c));
}

TEST_P(Polynomial, ReachesEachAlgorithm) {
  const auto run = [](int n, ProductMethod method) {
    return record([&] { multiply(zeros<int32_t>(1, n), zeros<int32_t>(1, n), method); });
  };
  EXPECT_TRUE(run(8, ProductMethod::automatic).launched("karyon::polynomial::schoolbook"));
  EXPECT_TRUE(run(1024, ProductMethod::fft).launched("karyon::polynomial::multiply_by_fft"));
  EXPECT_TRUE(run(1024, ProductMethod::ntt).launched("karyon::polynomial::multiply_by_ntt"));
  EXPECT_TRUE(run(8192, ProductMethod::automatic).launched("karyon::polynomial::multiply_by_fft"));
  const auto words = zeros<uint64_t>(8, 512);
  const Events interleaved =
      record([&] { multiply(words, words, Modulus{prime59}, {Layout::left}); });
  EXPECT_TRUE(interleaved.launched("karyon::polynomial::transpose"));
  EXPECT_TRUE(interleaved.launched("karyon::polynomial::multiply_by_own_ntt"));
  EXPECT_EQ(run(8192, ProductMethod::ntt).launched("karyon::polynomial::multiply_blocks"),
            uses_gpu_kernels());
}

TEST_P(Polynomial, FalconKeys) {
  KARYON_NEEDS_DATA();
  for (int n = 2; n <= 1024; n *= 2) {
    const std::string stem = "polynomial/falcon" + std::to_string(n);
    const auto a = real_data<int32_t, 2>(stem + "_a");
    const auto b = real_data<int32_t, 2>(stem + "_b");
    const auto c = real_data<std::int64_t, 2>(stem + "_ab");
    for (const ProductMethod method : all_methods)
      EXPECT_TRUE(same(multiply(a, b, method), c)) << n;
    EXPECT_TRUE(
        same(multiply(converted<uint64_t>(a), converted<uint64_t>(b)), converted<uint64_t>(c)))
        << n;
    if (n < 512) continue;
    EXPECT_TRUE(same(multiply(real_data<uint32_t, 2>(stem + "_modq_f"),
                              real_data<uint32_t, 2>(stem + "_modq_h"), Modulus{12289}),
                     real_data<uint32_t, 2>(stem + "_modq_g")));
  }
}

}  // namespace
}  // namespace karyon::test
