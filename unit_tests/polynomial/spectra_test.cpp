// The plans of the FFT and the NTT.
#include "polynomial/polynomials.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

using Complex = Kokkos::complex<double>;
using Wide = reference::detail::Wide;

class Transforms : public OnEverySpace {
 protected:
  /// Calls `body(exec, plan)`. The FFT ignores the modulus.
  template <class Number, class Body>
  void with_plan(int n, Modulus modulus, const Body& body) {
    with_space([&]<class Space>(const Space& exec) {
      if constexpr (std::is_same_v<Number, Complex>) {
        NegacyclicFftPlan<Space> plan(exec, n, order);
        body(exec, plan);
      } else {
        NegacyclicNttPlan<Space> plan(exec, n, modulus, order);
        body(exec, plan);
      }
    });
  }

  template <class Number, class Input, class T = typename Input::value_type>
  Array<Number, 2> forward(const Input& input, Modulus modulus = {goldilocks}) {
    constexpr int fold = std::is_same_v<Number, Complex> ? 2 : 1;
    const int n = input.extent_int(1) * (std::is_same_v<T, Number> ? fold : 1);
    auto spectra = dirty<Number>(input.extent(0), n / fold);
    with_plan<Number>(n, modulus, [&](const auto& exec, auto& plan) {
      const auto output = place(exec, spectra, any_layout(random));
      plan.forward(exec, place(exec, input, any_layout(random)).view(), output.view());
      spectra = output.read();
    });
    return spectra;
  }

  template <class T, class Input, class Number = typename Input::value_type>
  Array<T, 2> inverse(const Input& spectra, Modulus modulus = {goldilocks}) {
    const int n = spectra.extent_int(1) * (std::is_same_v<Number, Complex> ? 2 : 1);
    auto rows = dirty<T>(spectra.extent(0), std::is_same_v<T, Number> ? spectra.extent_int(1) : n);
    with_plan<Number>(n, modulus, [&](const auto& exec, auto& plan) {
      const auto output = place(exec, rows, any_layout(random));
      plan.inverse(exec, place(exec, spectra, any_layout(random)).view(), output.view());
      rows = output.read();
    });
    return rows;
  }

  static Modulus with_root(int n, uint64_t prime) {
    return NegacyclicNttPlan(Kokkos::DefaultHostExecutionSpace(), n, {prime}).modulus();
  }

  static Array<Complex, 2> folded(const Array<int32_t, 2>& a) {
    const int m = a.extent_int(1) / 2;
    return mapped<Complex>(counting<int>(0, a.extent(0), m), [&](int i) {
      return Complex(a(i / m, i % m), -static_cast<double>(a(i / m, i % m + m)));
    });
  }

  /// The documented bound, on the Euclidean norm of the whole array.
  static testing::AssertionResult near(const Array<Complex, 2>& found,
                                       const Array<Complex, 2>& expected, int transforms = 1) {
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      error = std::hypot(error, Kokkos::abs(found.data()[i] - expected.data()[i]));
      norm = std::hypot(norm, Kokkos::abs(expected.data()[i]));
    }
    if (error <= transforms * 7 * std::log2(found.extent(1)) * 0x1p-53 * norm)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "off by " << error / norm << " of the norm";
  }

  /// From natural order to that of the plans.
  template <class Rows, class T = typename Rows::value_type>
  [[nodiscard]] Array<T, 2> ordered(const Rows& spectra) const {
    const int size = spectra.extent_int(1);
    return mapped<T>(counting<int>(0, spectra.extent(0), size), [&](int i) {
      int point = 0;
      for (int bit = 1; bit < size; bit *= 2) point = 2 * point + i / bit % 2;
      return spectra(i / size, order == SpectrumOrder::natural ? i % size : point);
    });
  }

  template <class Body>
  void in_each_order(const Body& body) {
    for (const SpectrumOrder own : {SpectrumOrder::natural, SpectrumOrder::bit_reversed}) {
      SCOPED_TRACE(static_cast<int>(own));
      order = own;
      body();
    }
  }

  SpectrumOrder order = SpectrumOrder::natural;
  Random random{1};
};

KARYON_ON_EVERY_SPACE(Transforms);

TEST_P(Transforms, KnownNtts) {
  const auto small = counting<int32_t>(1, 1, 4);
  EXPECT_EQ(values(forward<uint64_t>(small)),
            (std::vector<uint64_t>{848823010196481, 18445901843574816258U, 840026850067457,
                                   18445897445394088450U}));
  EXPECT_EQ(values(forward<uint64_t>(small, {17, 2})), (std::vector<uint64_t>{15, 13, 11, 16}));
  EXPECT_TRUE(same(
      inverse<int32_t>(forward<uint64_t>(small, {998244353, 372528824}), {998244353, 372528824}),
      small));
  const auto ramp = forward<uint64_t>(counting<int32_t>(0, 1, 1024));
  EXPECT_EQ(ramp(0, 0), 8990546331283213721U);
  EXPECT_EQ(ramp(0, 1), 4219906562618174042U);
  EXPECT_EQ(ramp(0, 1023), 18237186178595890466U);
  EXPECT_EQ(with_root(1024, goldilocks).root, 8816101479115663336U);
  EXPECT_EQ(with_root(256, 8380417).root, 1753U);
}

TEST_P(Transforms, KnownFfts) {
  EXPECT_TRUE(near(forward<Complex>(counting<int32_t>(1, 1, 4)),
                   array_of<Complex>({{-0.41421356237309505, -7.2426406871192851},
                                      {2.414213562373095, 1.2426406871192851}},
                                     1, 2)));
  const Complex first = forward<Complex>(counting<int32_t>(0, 1, 1024))(0, 0);
  EXPECT_LT(Kokkos::abs(first - Complex(-211974.08958464105, -333771.84541562562)), 1e-9);
  const auto lowest = zeros<int32_t>(1, 1024);
  lowest(0, 512) = std::numeric_limits<int32_t>::min();
  EXPECT_EQ(values(forward<Complex>(lowest)), std::vector(512, Complex(0, 2147483648.0)));
}

TEST_P(Transforms, TheFftMatchesTheReference) {
  for (int n = 2; n <= 8192; n *= 2) {
    SCOPED_TRACE(n);
    const auto a = random_rows<int32_t>(random, n > 512 ? 1 : pick(random, 2, 19), n);
    const auto z = folded(a);
    const auto spectra = converted<Complex>(z);
    reference::negacyclic_fft(z, spectra);
    in_each_order([&] {
      EXPECT_TRUE(near(forward<Complex>(a), ordered(spectra)));
      EXPECT_TRUE(near(forward<Complex>(z), ordered(spectra)));
      EXPECT_TRUE(near(inverse<Complex>(ordered(spectra)), z, 2));
      EXPECT_TRUE(same(inverse<int32_t>(ordered(spectra)), a));
    });
  }
}

TEST_P(Transforms, TheNttMatchesTheReference) {
  for (int n = 2; n <= 4096; n *= 2) {
    for (const uint64_t p :
         {goldilocks, prime62, prime50, uint64_t{4293918721}, prime30, uint64_t{40961}}) {
      if (n > 1024 && p != prime50 && p != prime30) continue;
      SCOPED_TRACE(testing::Message() << "N = " << n << ", p = " << p);
      Modulus modulus = with_root(n, p);
      if (n % 3 == 1) modulus.root = p - modulus.root;
      const auto a = random_rows<uint64_t>(random, n > 512 ? 1 : pick(random, 2, 19), n);
      const auto spectra = converted<uint64_t>(a);
      reference::negacyclic_ntt(a, spectra, modulus);
      const auto reduced = [&](const auto& words) {
        return mapped<uint64_t>(words, [&](uint64_t word) { return word % p; });
      };
      in_each_order([&] {
        EXPECT_TRUE(same(forward<uint64_t>(a, modulus), ordered(spectra)));
        EXPECT_TRUE(same(inverse<uint64_t>(ordered(spectra), modulus), reduced(a)));
        EXPECT_TRUE(same(forward<uint64_t>(inverse<uint64_t>(a, modulus), modulus), reduced(a)));
        const auto centred = mapped<int32_t>(random_rows<int32_t>(random, 2, n), [&](int32_t x) {
          return x % static_cast<int64_t>(p / 2);
        });
        EXPECT_TRUE(same(inverse<int32_t>(forward<uint64_t>(centred, modulus), modulus), centred));
        if (p >> 32 != 0) return;
        EXPECT_TRUE(same(forward<uint32_t>(a, modulus), ordered(spectra)));
        EXPECT_TRUE(
            same(forward<uint64_t>(converted<uint32_t>(reduced(a)), modulus), ordered(spectra)));
        EXPECT_TRUE(
            same(inverse<uint32_t>(converted<uint32_t>(ordered(spectra)), modulus), reduced(a)));
      });
    }
  }
}

TEST_P(Transforms, WordsAtTheEdgesOfEachCarry) {
  for (const uint64_t p : {goldilocks, prime62, prime50, prime30}) {
    const std::vector<uint64_t> edges{0,     1, 0xffffffff, 0x100000000, p / 2,
                                      p - 1, p, p + 1,      2 * p - 1,   ~uint64_t{0}};
    const auto a =
        mapped<uint64_t>(zeros<int>(300, 8), [&](int) { return edges[pick(random, 0, 9)]; });
    const auto spectra = converted<uint64_t>(a);
    reference::negacyclic_ntt(a, spectra, with_root(8, p));
    EXPECT_TRUE(same(forward<uint64_t>(a, {p}), spectra));
    EXPECT_TRUE(same(forward<uint64_t>(inverse<uint64_t>(a, {p}), {p}),
                     mapped<uint64_t>(a, [&](uint64_t word) { return word % p; })));
  }
}

TEST_P(Transforms, MlDsaHasItsPublishedConstants) {
  // FIPS 204, appendix B: entry k is 1753 to the power of k's 8 bits in reverse. The NTT of X has
  // the entries from 128 on, each followed by its negative.
  constexpr uint32_t q = 8380417;
  order = SpectrumOrder::bit_reversed;
  const auto powers_of_x = zeros<uint32_t>(3, 256);
  powers_of_x(0, 1) = powers_of_x(1, 128) = powers_of_x(2, 32) = 1;
  const auto spectra = forward<uint32_t>(powers_of_x, {q, 1753});
  const auto expect_entries = [&](int row, int first, int step,
                                  const std::vector<uint32_t>& entries) {
    for (const uint32_t entry : entries) {
      EXPECT_EQ(spectra(row, first), entry);
      EXPECT_EQ(spectra(row, first + step), q - entry);
      first += 2 * step;
    }
  };
  expect_entries(0, 0, 1, {1753, 6444997, 5720892, 6924527});
  expect_entries(0, 254, 1, {7648983});
  expect_entries(1, 0, 128, {4808194});
  expect_entries(2, 0, 32, {5178923, 5496691, 5234739, 5178987});
  EXPECT_TRUE(same(inverse<uint32_t>(spectra, {q}), powers_of_x));
}

TEST_P(Transforms, SumsThatGrowAtEveryLevelStayExact) {
  // The NTT of a constant is that constant everywhere, so the way back adds its largest numbers.
  for (const uint64_t p : {prime30, prime50, prime62, goldilocks}) {
    for (const int n : {16, 64, 2048, simulated ? 8192 : 65536}) {
      const auto constants = zeros<uint64_t>(3, n);
      constants(0, 0) = p - 1;
      constants(1, 0) = p / 2;
      constants(2, 0) = p / 2 + 1;
      const auto spectra =
          mapped<uint64_t>(counting<int>(0, 3, n), [&](int i) { return constants(i / n, 0); });
      EXPECT_TRUE(same(inverse<uint64_t>(spectra, {p}), constants));
      EXPECT_TRUE(same(inverse<uint64_t>(forward<uint64_t>(spectra, {p}), {p}), spectra));
    }
  }
}

TEST_P(Transforms, AnInt32EntersAsItsResidueAndLeavesCentredThenWrapped) {
  const auto a = array_of<int32_t>({std::numeric_limits<int32_t>::min(), -1, 9, 2147483647}, 1, 4);
  EXPECT_EQ(values(inverse<uint64_t>(forward<uint64_t>(a))),
            (std::vector<uint64_t>{goldilocks - 2147483648, goldilocks - 1, 9, 2147483647}));
  EXPECT_EQ(values(inverse<int32_t>(forward<uint64_t>(a, {17}), {17})),
            (std::vector{8, -1, -8, 8}));
  const auto wide = array_of<uint64_t>({goldilocks / 2, goldilocks / 2 + 1, 0x500000007, 0}, 1, 4);
  EXPECT_EQ(values(inverse<int32_t>(forward<uint64_t>(wide))),
            (std::vector{a(0, 0), a(0, 0), 7, 0}));
  EXPECT_EQ(values(inverse<int32_t>(array_of<Complex>({{0x1p60 + 256, 0x1p32 + 2.75}}, 1, 1))),
            (std::vector{256, -3}));
}

TEST_P(Transforms, LongTransformsOfAPowerOfX) {
  for (const int n : {8192, 16384, 32768, 65536}) {
    // 129 of the longest rows are more than a GPU takes at once.
    const int batch = n == 65536 && on_gpu() ? 129 : 2;
    const auto a = zeros<int32_t>(batch, n);
    const auto power_in = [&](int row) { return (n / 3 + 7919 * row) % (n / 2); };
    for (int row = 0; row < batch; ++row) a(row, power_in(row)) = 1;
    order = static_cast<SpectrumOrder>(n % 5 / 3);
    const auto fft = forward<Complex>(a);
    EXPECT_TRUE(near(ordered(fft), mapped<Complex>(counting<int>(0, batch, n / 2), [&](int i) {
                       const int64_t turns = int64_t{power_in(2 * i / n)} * (4 * (i % (n / 2)) + 1);
                       return Kokkos::polar(1.0, -std::numbers::pi * (turns % (2 * n)) / n);
                     })));
    EXPECT_TRUE(same(inverse<int32_t>(fft), a));
    const Modulus modulus = with_root(n, n % 3 == 1 ? goldilocks : prime62);
    std::vector<uint64_t> powers(2 * n, 1);
    for (int e = 1; e < 2 * n; ++e) powers[e] = Wide{powers[e - 1]} * modulus.root % modulus.value;
    const auto ntt = forward<uint64_t>(a, modulus);
    EXPECT_TRUE(same(ordered(ntt), mapped<uint64_t>(counting<int>(0, batch, n), [&](int i) {
                       return powers[int64_t{power_in(i / n)} * (2 * (i % n) + 1) % (2 * n)];
                     })));
    EXPECT_TRUE(same(inverse<int32_t>(ntt, modulus), a));
  }
}

TEST_P(Transforms, ManyRowsOfAFewBlocks) {
  const int batch = uses_gpu_kernels() ? gpu_limits().multiprocessors / 2 + 1 : 2;
  const auto compare = [&](int n, uint64_t prime) {
    SCOPED_TRACE(testing::Message() << "N = " << n << ", " << prime);
    const Modulus modulus = with_root(n, prime);
    const auto a = mapped<uint64_t>(random_rows<uint64_t>(random, batch, n),
                                    [&](uint64_t word) { return word % prime; });
    Array<uint64_t, 2> ntt;
    const Events events = record([&] { ntt = forward<uint64_t>(a, modulus); });
    EXPECT_EQ(events.launched("karyon::polynomial::transform_whole"), uses_gpu_kernels());
    EXPECT_TRUE(same(inverse<uint64_t>(ntt, modulus), a));
    // Some points of the last row, by Horner's rule.
    const auto natural = ordered(ntt);
    Wide root = modulus.root;
    for (int point = 0; point < n; ++point) {
      if (point % 251 == 0) {
        Wide value = 0;
        for (int k = n - 1; k >= 0; --k) value = (value * root + a(batch - 1, k)) % prime;
        EXPECT_EQ(natural(batch - 1, point), static_cast<uint64_t>(value)) << point;
      }
      root = root * modulus.root % prime * modulus.root % prime;
    }
  };
  in_each_order([&] {
    for (const uint64_t prime : {prime30, prime50, prime62, goldilocks}) {
      for (const int n : {8192, 16384}) compare(n, prime);
    }
  });
}

TEST_P(Transforms, InterleavedItemsHaveTheSpectraOfContiguousOnes) {
  const auto compare = [&]<class Number>(int n, Number) {
    const int batch = n > 256 ? 9 : 37;
    const int size = n * 8 / static_cast<int>(sizeof(Number));
    const auto a = random_rows<int32_t>(random, batch, n);
    with_plan<Number>(n, {goldilocks}, [&](const auto& exec, auto& plan) {
      const auto contiguous = place(exec, dirty<Number>(batch, size));
      const auto interleaved = place(exec, dirty<Number>(batch, size), Layout::left);
      const auto back = place(exec, dirty<int32_t>(batch, n), Layout::left);
      plan.forward(exec, place(exec, a).view(), contiguous.view());
      plan.forward(exec, place(exec, a, Layout::left).view(), interleaved.view());
      plan.inverse(exec, interleaved.view(), back.view());
      if constexpr (std::is_same_v<Number, Complex>) {
        EXPECT_TRUE(near(interleaved.read(), contiguous.read(), 2)) << n;
      } else {
        EXPECT_TRUE(same(interleaved.read(), contiguous.read())) << n;
      }
      EXPECT_TRUE(same(back.read(), a)) << n;
    });
  };
  for (int n = 8; n <= 4096; n *= 2) {
    compare(n, Complex());
    compare(n, uint64_t{});
  }
}

/// f G - g F = q, the identity of Falcon's keys, by spectra and in place.
template <class Number, class Space, class Plan>
void expect_falcon_identity(const Space& exec, Plan& plan, int n) {
  const std::string stem = "polynomial/falcon" + std::to_string(n);
  const auto a = real_data<int32_t, 2>(stem + "_a");
  for (int i = 12 * n; i < 24 * n; ++i) a.data()[i] *= -1;
  const int size = n * 8 / static_cast<int>(sizeof(Number));
  const auto left = place(exec, dirty<Number>(24, size), Layout::left);
  const auto right = place(exec, dirty<Number>(24, size));
  plan.forward(exec, place(exec, a).view(), left.view());
  plan.forward(exec, place(exec, real_data<int32_t, 2>(stem + "_b")).view(), right.view());
  const auto half = [](const auto& spectra, int first) {
    return Kokkos::subview(spectra.view(), std::pair(first, first + 12), Kokkos::ALL);
  };
  plan.multiply(exec, half(left, 0), half(right, 0), half(left, 0));
  plan.multiply_add(exec, half(left, 12), half(right, 12), half(left, 0));
  plan.inverse(exec, half(left, 0), half(left, 0));
  plan.forward(exec, half(left, 0), half(left, 0));
  const auto result = place(exec, dirty<int32_t>(12, n));
  plan.inverse(exec, half(left, 0), result.view());
  EXPECT_TRUE(same(result.read(), mapped<int>(counting<int>(0, 12, n),
                                              [&](int i) { return i % n == 0 ? 12289 : 0; })));
}

TEST_P(Transforms, FalconKeys) {
  KARYON_NEEDS_DATA();
  for (int n = 2; n <= 1024; n *= 2) {
    with_plan<Complex>(n, {}, [&](const auto& exec, auto& plan) {
      expect_falcon_identity<Complex>(exec, plan, n);
    });
    for (const uint64_t p : {goldilocks, prime59}) {
      with_plan<uint64_t>(n, {p}, [&](const auto& exec, auto& plan) {
        expect_falcon_identity<uint64_t>(exec, plan, n);
      });
    }
  }
}

TEST_P(Transforms, PointwiseProductsTakeAnyWordsAndASharedRow) {
  for (const uint64_t p : {goldilocks, prime62, prime50, prime30, uint64_t{97}}) {
    for (const Layout layout : {Layout::right, Layout::left}) {
      const auto a = random_rows<uint64_t>(random, 5, 16);
      const auto b = random_rows<uint64_t>(random, 1, 16);
      const auto c = random_rows<uint64_t>(random, 5, 16);
      a(0, 0) = b(0, 0) = c(0, 0) = ~uint64_t{0};
      with_plan<uint64_t>(16, {p}, [&](const auto& exec, auto& plan) {
        const auto sums = place(exec, c, layout);
        plan.multiply_add(exec, place(exec, a).view(), place(exec, b).view(), sums.view());
        EXPECT_TRUE(same(sums.read(), mapped<uint64_t>(counting<int>(0, 80), [&](int i) {
                           return (Wide{a.data()[i]} * b(0, i % 16) + c.data()[i]) % p;
                         })));
      });
    }
  }
}

TEST_P(Transforms, ComplexNumbersNeedOnlyTheAlignmentOfTheirParts) {
  with_space([]<class Space>(const Space& exec) {
    const auto parts = place(exec, counting<double>(1, 16), Layout::padded);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(parts.view().data()) % 16, 8U);
    // A build of Kokkos without aligned complex numbers hands the library such rows.
    using Steps = detail::TransformSteps<detail::Complex<double>>;
    const detail::PlanStorage<Steps::Setup, Space> plan(
        exec, "plan", Steps::set_up(detail::executor(exec), 16, Modulus{}, {}));
    Steps::initialise(detail::executor(exec), plan.state());
    const Steps::Output points{
        {{reinterpret_cast<std::byte*>(parts.view().data()), {1, 8, 1, 1}, {8, 1}}, 2},
        detail::CellKind::number};
    const auto from = std::bit_cast<Steps::Input>(points);
    Steps::forward(detail::executor(exec), plan.state(), from, points);
    Steps::inverse(detail::executor(exec), plan.state(), from, points);
    EXPECT_TRUE(within(parts.read(), counting<double>(1, 16), [](std::size_t) { return 1e-13; }));
  });
}

TEST_P(Transforms, ReachesEachAlgorithm) {
  const auto launches = [&](const std::string& step, int n) {
    return record([&] { forward<uint64_t>(zeros<int32_t>(1, n)); })
        .launched("karyon::polynomial::" + step);
  };
  EXPECT_TRUE(launches("transform_few_points", 4));
  EXPECT_TRUE(launches(uses_gpu_kernels() ? "transform_in_scratch" : "transform_rows", 4096));
  EXPECT_TRUE(launches(uses_gpu_kernels() ? "transform_classes" : "transform_rows", 8192));
}

}  // namespace
}  // namespace karyon::test
