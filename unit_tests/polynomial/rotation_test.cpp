// TFHE's blind rotation.
#include "polynomial/polynomials.hpp"
#include "polynomial/rotation_dispatch.hpp"
#include "support/back_ends.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"
#include "support/refusals.hpp"

namespace karyon::test {
namespace {

template <class Word>
struct RotationCase {
  BlindRotationOptions options;
  Array<Word, 4> key;
  Array<int, 2> exponents;
  Array<Word, 3> accumulators;

  RotationCase(Random& random, int batch, int steps, int parts, int n, BlindRotationOptions given)
      : options(given),
        key(random_array<Word>(random, Word{0}, ~Word{0}, steps, parts * given.levels, parts, n)),
        exponents(random_array<int>(random, 0, 2 * n - 1, batch, steps)),
        accumulators(random_array<Word>(random, Word{0}, ~Word{0}, batch, parts, n)) {}

  /// Keeps about `count` coefficients of each polynomial of the key, which shortens the reference.
  void thin_key(Random& random, int count) const {
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (random() % key.extent(3) >= static_cast<std::size_t>(count)) key.data()[i] = 0;
    }
  }

  [[nodiscard]] Array<Word, 3> by_reference() const {
    auto results = converted<Word>(accumulators);
    reference::blind_rotate(key, options, exponents, results);
    return results;
  }
};

class BlindRotation : public OnEverySpace {
 protected:
  template <class Word>
  Array<Word, 3> rotated(const RotationCase<Word>& given) {
    Array<Word, 3> results;
    with_space([&]<class Space>(const Space& exec) {
      const auto key = place(exec, given.key, any_layout(random));
      BlindRotationPlan<Word, Space> plan(exec, key.view(), given.options);
      const auto exponents = place(exec, given.exponents, any_layout(random));
      const auto accumulators = place(exec, given.accumulators, any_layout(random));
      plan.rotate(exec, exponents.view(), accumulators.view());
      results = accumulators.read();
    });
    return results;
  }

  template <class Word>
  void expect_reference(int batch, int steps, int parts, int n, BlindRotationOptions options,
                        int key_terms = 4) {
    const RotationCase<Word> given(random, batch, steps, parts, n, options);
    given.thin_key(random, key_terms);
    EXPECT_TRUE(same(rotated(given), given.by_reference()))
        << 8 * sizeof(Word) << " bits, N = " << n << ", " << parts << " parts, " << options.levels
        << " levels of " << options.base_bits;
  }

  Random random{1};
};

KARYON_ON_EVERY_SPACE(BlindRotation);

TEST_P(BlindRotation, OneStepWorkedByHand) {
  RotationCase<uint32_t> given(random, 1, 1, 2, 256, {.levels = 2, .base_bits = 4});
  Kokkos::deep_copy(given.key, 0);
  Kokkos::deep_copy(given.accumulators, 0);
  // With X^257 = -X, the difference is 0x88800000 at the place 0 and 0x88800000 at the place 1.
  given.exponents(0, 0) = 257;
  given.accumulators(0, 1, 0) = 0x77800000;
  // That rounds up to 0x89, whose digits are -7 and -7.
  given.key(0, 2, 0, 255) = 10;
  given.key(0, 3, 1, 3) = 1;
  const auto expected = converted<uint32_t>(given.accumulators);
  expected(0, 0, 255) = -70U;
  expected(0, 0, 0) = 70;
  expected(0, 1, 3) = expected(0, 1, 4) = -7U;
  EXPECT_TRUE(same(rotated(given), expected));
  EXPECT_TRUE(same(given.by_reference(), expected));
}

TEST_P(BlindRotation, AKeyOfPlainBitsTurnsTheAccumulator) {
  constexpr int n = 512;
  RotationCase<uint64_t> given(random, 2, 9, 3, n, {.levels = 4, .base_bits = 16});
  Kokkos::deep_copy(given.key, 0);
  std::array<int, 2> turns{};
  for (int step = 0; step < 9; step += 2) {
    for (int row = 0; row < 12; ++row)
      given.key(step, row, row / 4, 0) = 1ULL << (48 - row % 4 * 16);
    for (const int item : {0, 1}) turns[item] += given.exponents(item, step);
  }
  const auto results = rotated(given);
  for (int i = 0; i < 2 * 3 * n; ++i) {
    const int place = i % n + turns[i / n / 3];
    const uint64_t word = given.accumulators.data()[i];
    ASSERT_EQ(results.data()[i - i % n + place % n], place / n % 2 == 0 ? word : 0 - word) << i;
  }
}

TEST_P(BlindRotation, TheUsualSetsWithFullKeys) {
  expect_reference<uint32_t>(2, 2, 2, 1024, {.levels = 3, .base_bits = 7}, 1024);
  expect_reference<uint64_t>(1, 2, 2, 2048, {.levels = 1, .base_bits = 23}, 2048);
}

TEST_P(BlindRotation, EveryLengthAndNumberOfParts) {
  const auto of_words = [&]<class Word>(Word, int parts, int n) {
    const int levels = pick(random, 1, n > 2048 ? 2 : 4);
    const int base_bits = pick(random, 1, static_cast<int>(8 * sizeof(Word)) / levels);
    expect_reference<Word>(n > 1024 ? 1 : 3, 2, parts, n, {levels, base_bits});
  };
  for (int n = 256; n <= 8192; n *= 2) {
    for (int parts = 2; parts <= 5; ++parts) {
      of_words(uint32_t{}, parts, n);
      of_words(uint64_t{}, parts, n);
    }
  }
}

TEST_P(BlindRotation, DigitsFromOneBitToTheWholeWord) {
  for (const auto& [levels, base_bits] : {std::pair{1, 1}, {32, 1}, {1, 32}, {2, 16}, {1, 31}})
    expect_reference<uint32_t>(1, 2, 2, 256, {levels, base_bits}, 256);
  for (const auto& [levels, base_bits] : {std::pair{64, 1}, {1, 64}, {2, 32}, {1, 33}, {1, 63}})
    expect_reference<uint64_t>(1, 2, 2, 256, {levels, base_bits}, 256);
}

// Constant polynomials put all their weight on one point of the spectrum.
TEST_P(BlindRotation, TheLargestDigitsAndLimbsStayExact) {
  const auto of_words = [&]<class Word>(Word, int n, int levels, int base_bits) {
    constexpr int bits = 8 * sizeof(Word);
    const RotationCase<Word> given(random, 1, 1, 2, n, {levels, base_bits});
    const auto limbs = detail::polynomial_kernels::with_fields(
                           {1, 2, std::countr_zero(0U + n), levels, base_bits, true}, bits)
                           .limbs;
    Word least_digits = 0;
    for (int level = 0; level < levels; ++level)
      least_digits -= Word{1} << (bits - 1 - level * base_bits);
    Word least_limbs = Word{1} << (bits - 1);
    for (int limb = 1; limb < limbs.count; ++limb)
      least_limbs -= Word{1} << (limb * limbs.bits - 1);
    given.exponents(0, 0) = n;
    Kokkos::deep_copy(given.accumulators, (0 - least_digits) / 2);
    Kokkos::deep_copy(given.key, least_limbs + 1);
    EXPECT_TRUE(same(rotated(given), given.by_reference())) << n << ", " << base_bits;
  };
  of_words(uint32_t{}, 1024, 3, 7);
  of_words(uint32_t{}, 1024, 1, 17);
  of_words(uint64_t{}, 2048, 1, 23);
  of_words(uint64_t{}, 256, 1, 60);
}

TEST_P(BlindRotation, MoreItemsThanAreTakenAtOnce) {
  // One multiprocessor is kept busy by a few items, each with a team of one group.
  const OneMultiprocessor small_gpu(uses_gpu_kernels());
  for (int n = 256; n <= 8192; n *= 2) {
    const int batch = std::max(2, 10240 / n) + 1;
    for (const int levels : {1, 3}) {
      const Events events = record([&] {
        expect_reference<uint32_t>(batch, 2, 2, n, {levels, 7});
        expect_reference<uint64_t>(batch, 2, 2, n, {levels, 11});
      });
      if (uses_gpu_kernels() && n > 256 && gpu_limits().multiprocessor_scratch_bytes > 200 << 10) {
        EXPECT_TRUE(events.launched("karyon::polynomial::rotate_by_one_group")) << n;
      }
    }
    expect_reference<uint32_t>(batch, 2, 3, n, {1, 9});
  }
}

TEST_P(BlindRotation, ABatchThatFillsTheMachine) {
  const int batch = on_gpu() ? 5 * gpu_limits().multiprocessors : 5;
  expect_reference<uint32_t>(batch, 3, 2, 1024, {3, 7});
  expect_reference<uint64_t>(batch, 3, 2, 2048, {1, 23});
  expect_reference<uint64_t>(batch / 4 + 1, 2, 3, 4096, {2, 15});
}

TEST_P(BlindRotation, ExponentsAreTakenModuloTwiceTheLength) {
  using Range = std::numeric_limits<int>;
  const RotationCase<uint32_t> given(random, 1, 7, 2, 256, {2, 8});
  given.thin_key(random, 8);
  Kokkos::deep_copy(given.exponents, array_of<int>({0, 511, 1, 0, 511, 256, 255}, 1, 7));
  const auto expected = given.by_reference();
  Kokkos::deep_copy(given.exponents,
                    array_of<int>({512, -1, 1025, Range::min(), Range::max(), -256, -257}, 1, 7));
  EXPECT_TRUE(same(rotated(given), expected));
}

TEST_P(BlindRotation, AnInexactStepAddsTheStatedNoise) {
  const auto of_words = [&]<class Word>(Word, int n, int levels, int base_bits, int parts = 2) {
    const RotationCase<Word> given(random, 1, 1, parts, n,
                                   {levels, base_bits, ProductMethod::inexact_fft});
    const auto found = rotated(given);
    const auto exact = given.by_reference();
    double squares = 0;
    for (std::size_t i = 0; i < exact.size(); ++i)
      squares +=
          std::pow(static_cast<std::make_signed_t<Word>>(found.data()[i] - exact.data()[i]), 2);
    const double rows = parts * levels * (base_bits > 32 ? 2 : 1);
    const int bits = 8 * sizeof(Word);
    const double stated =
        std::ldexp(std::sqrt(rows * n * (1 + rows / 32)), bits + std::min(base_bits, 32) - 54) +
        std::ldexp(1, bits - 53);
    EXPECT_LE(std::sqrt(squares / exact.size()), stated) << n << ", " << base_bits;
  };
  of_words(uint32_t{}, 1024, 3, 7);
  of_words(uint32_t{}, 512, 1, 32);
  of_words(uint64_t{}, 2048, 1, 23);
  of_words(uint64_t{}, 8192, 1, 15);
  of_words(uint64_t{}, 256, 1, 1);
  of_words(uint64_t{}, 256, 1, 40);
  of_words(uint64_t{}, 256, 64, 1, 5);
  of_words(uint64_t{}, 512, 8, 8, 4);
  of_words(uint64_t{}, 256, 1, 64, 5);
}

TEST_P(BlindRotation, IsOneKernelThatNeitherAllocatesNorWaits) {
  with_space([&]<class Space>(const Space& exec) {
    const RotationCase<uint32_t> given(random, 2, 3, 2, 256, {2, 8});
    const auto key = place(exec, given.key);
    BlindRotationPlan<uint32_t, Space> first(exec, key.view(), given.options);
    BlindRotationPlan<uint32_t, Space> plan = std::move(first);
    const auto exponents = place(exec, given.exponents);
    const auto accumulators = place(exec, given.accumulators);
    const Events events = record([&] { plan.rotate(exec, exponents.view(), accumulators.view()); });
    EXPECT_EQ(events.kernels.size(), 1U);
    EXPECT_TRUE(events.launched(uses_gpu_kernels() ? "karyon::polynomial::rotate_by_groups"
                                                   : "karyon::polynomial::rotate_in_vectors"));
    EXPECT_TRUE(events.allocations.empty() && events.fences.empty());
    EXPECT_TRUE(same(accumulators.read(), given.by_reference()));
    EXPECT_GE(plan.bytes(), 4 * given.key.size() * sizeof(uint32_t));
  });
}

TEST_P(BlindRotation, NoStepsOrNoItemsChangeNothing) {
  for (const auto& [batch, steps] : {std::pair{2, 0}, {0, 2}}) {
    const RotationCase<uint64_t> given(random, batch, steps, 2, 256, {1, 8});
    EXPECT_TRUE(same(rotated(given), given.accumulators));
  }
}

TEST_P(BlindRotation, RefusesBadShapesAndOptions) {
  with_space([]<class Space>(const Space& exec) {
    using Plan = BlindRotationPlan<uint32_t, Space>;
    const auto plan_refuses = [&](const char* words, int rows, int parts, int n,
                                  BlindRotationOptions options) {
      const Kokkos::View<uint32_t****, Space> key("key", 3, rows, parts, n);
      return refuses(words, [&] { const Plan plan(exec, key, options); });
    };
    EXPECT_TRUE(plan_refuses("levels is 0 and base_bits is 0", 4, 2, 256, {}));
    EXPECT_TRUE(plan_refuses("base_bits is -1", 4, 2, 256, {2, -1}));
    EXPECT_TRUE(plan_refuses("at most the word's 32 bits", 4, 2, 256, {2, 17}));
    EXPECT_TRUE(plan_refuses("at most the word's 32 bits", 4, 2, 256, {1 << 16, 1 << 16}));
    EXPECT_TRUE(plan_refuses("method is ntt", 4, 2, 256, {2, 8, ProductMethod::ntt}));
    EXPECT_TRUE(plan_refuses("method is 9", 4, 2, 256, {2, 8, ProductMethod{9}}));
    for (const int n : {0, 128, 768, 16384})
      EXPECT_TRUE(plan_refuses("a power of two from 256 to 8192", 4, 2, n, {2, 8}));
    for (const int parts : {1, 6})
      EXPECT_TRUE(plan_refuses("2 to 5 parts", 2 * parts, parts, 256, {2, 8}));
    EXPECT_TRUE(plan_refuses("expected 6, which is 2 parts x 3 levels", 4, 2, 256, {3, 8}));

    const Kokkos::View<uint32_t****, Space> key("key", 3, 4, 2, 256);
    Plan plan(exec, key, {2, 8});
    using Exponents = Kokkos::View<int**, Space>;
    using Accumulators = Kokkos::View<uint32_t***, Space>;
    const Exponents exponents("exponents", 5, 3);
    const Accumulators accumulators("accumulators", 5, 2, 256);
    const auto call_refuses = [&](const char* words, const Exponents& e, const Accumulators& a) {
      return refuses(words, [&] { plan.rotate(exec, e, a); });
    };
    EXPECT_TRUE(call_refuses("expected (5, 3)", Exponents("e", 5, 4), accumulators));
    EXPECT_TRUE(call_refuses("expected (5, 3)", Exponents("e", 4, 3), accumulators));
    EXPECT_TRUE(call_refuses("expected (5, 2, 256)", exponents, Accumulators("a", 5, 3, 256)));
    EXPECT_TRUE(call_refuses("expected (5, 2, 256)", exponents, Accumulators("a", 5, 2, 512)));
    EXPECT_TRUE(call_refuses("accumulators overlaps exponents",
                             Exponents(reinterpret_cast<int*>(accumulators.data()), 5, 3),
                             accumulators));
    const Plan other = std::move(plan);
    EXPECT_TRUE(call_refuses("was moved from", exponents, accumulators));
    exec.fence();
  });
}

TEST(RotationDispatch, KeysHaveTheFewestLimbsThatKeepTheBound) {
  const auto copies = [](int log_length, int levels, int base_bits, int word_bits, bool exact) {
    const auto rotation = detail::polynomial_kernels::with_fields(
        {1, 2, log_length, levels, base_bits, exact}, word_bits);
    return rotation.pieces.count * rotation.limbs.count;
  };
  EXPECT_EQ(copies(10, 3, 7, 32, true), 2);
  EXPECT_EQ(copies(10, 3, 7, 64, true), 3);
  EXPECT_EQ(copies(8, 2, 3, 32, true), 1);
  EXPECT_EQ(copies(11, 1, 23, 64, true), 6);
  EXPECT_EQ(copies(11, 1, 23, 64, false), 1);
}

TEST(RotationDispatch, EveryShapeHasExactFieldsAndATeamOnEveryGpu) {
  using namespace detail::polynomial_kernels;
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const int bits = 32 << trial % 2;
    const int levels = pick(random, 1, pick(random, 1, bits));
    const Rotation rotation = with_fields(
        {1, pick(random, 2, 5), pick(random, 8, 13), levels, pick(random, 1, bits / levels), true},
        bits);
    ASSERT_GE(rotation.limbs.count * rotation.limbs.bits, bits);
    ASSERT_GE(rotation.pieces.count * rotation.pieces.bits + 1, rotation.base_bits);
    const double norms = std::ldexp(rotation.rows() * rotation.length(),
                                    rotation.pieces.bits + rotation.limbs.bits - 1);
    ASSERT_LT((3 * (rotation.log_length - 1) + rotation.rows()) * 7 * 0x1p-53 * norms, 0.5);
    for (const auto& [name, limits] : devices) {
      const RotationTeam team = choose_rotation_team(rotation, bits / 8, 1 << trial % 15, limits);
      ASSERT_TRUE(limits.holds(1, team.size, team.scratch_bytes)) << name;
      ASSERT_LE(team.size, rotation_threads(rotation.log_length, team.held_rows)) << name;
    }
  }
}

}  // namespace
}  // namespace karyon::test
