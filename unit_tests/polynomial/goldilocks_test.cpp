#include "polynomial/polynomials.hpp"

namespace karyon::test {
namespace {

constexpr int operations = 6;

/// Runs on the default space, as in a user's kernel.
struct GoldilocksOperations {
  npy::View<uint64_t, 2> pairs;
  npy::View<uint64_t, 2> results;

  KOKKOS_FUNCTION void operator()(int i) const {
    const Goldilocks a(pairs(i, 0));
    const Goldilocks b(pairs(i, 1));
    results(i, 0) = (a + b).value();
    results(i, 1) = (a - b).value();
    results(i, 2) = (a * b).value();
    results(i, 3) = (-a).value();
    results(i, 4) = a.times_two_to(i % 500 - 200).value();
    results(i, 5) = (a * a.inverse()).value();
  }
};

TEST(Goldilocks, TakesUnreducedWords) {
  constexpr Goldilocks most(~uint64_t{0});
  static_assert((most + most).value() == 8589934588);
  EXPECT_EQ((most * most).value(), 18446744056529682436U);
  EXPECT_EQ(Goldilocks(goldilocks), Goldilocks());
  EXPECT_EQ(Goldilocks::from_signed(-5).value(), goldilocks - 5);
  EXPECT_EQ(Goldilocks::from_signed(-5).centred(), -5);
  EXPECT_EQ(Goldilocks(goldilocks / 2).centred(), static_cast<std::int64_t>(goldilocks / 2));
  EXPECT_EQ(Goldilocks(goldilocks / 2 + 1).centred(), -static_cast<std::int64_t>(goldilocks / 2));
}

TEST(Goldilocks, RootsUpToOrder64ArePowersOfTwo) {
  for (int log_order = 0; log_order <= 6; ++log_order)
    EXPECT_EQ(Goldilocks::root_of_unity(log_order), Goldilocks(1).times_two_to(192 >> log_order));
  EXPECT_EQ(Goldilocks::root_of_unity(32).power(uint64_t{1} << 31), -Goldilocks(1));
}

TEST(Goldilocks, ARootThatDoesNotExistIs0) {
  for (const int log_order : {-1, 33, 1000})
    EXPECT_EQ(Goldilocks::root_of_unity(log_order).value(), 0U);
}

TEST(Goldilocks, MatchesWideIntegersInAKernel) {
  using Wide = reference::detail::Wide;
  Random random(1);
  const std::vector<uint64_t> edges{
      0, 1, 0xffffffff, 0x100000000, goldilocks - 1, goldilocks, ~uint64_t{0}};
  constexpr int count = 3000;
  const auto pairs = mapped<uint64_t>(zeros<int>(count, 2), [&](int) {
    return pick(random, 0, 1) == 0 ? edges[pick(random, 0, 6)] : random();
  });
  const GoldilocksOperations kernel{
      Kokkos::create_mirror_view_and_copy(Kokkos::DefaultExecutionSpace::memory_space(), pairs),
      npy::View<uint64_t, 2>("results", count, operations)};
  Kokkos::parallel_for(count, kernel);

  std::vector<uint64_t> expected;
  for (int i = 0; i < count; ++i) {
    const Wide a = pairs(i, 0) % goldilocks;
    const Wide b = pairs(i, 1) % goldilocks;
    Wide shifted = a;
    for (int e = 0; e < i % 500 - 200 + 2 * 192; ++e) shifted = 2 * shifted % goldilocks;
    const std::array<Wide, operations> results{a + b,   a + goldilocks - b, a * b, goldilocks - a,
                                               shifted, a != 0 ? 1U : 0U};
    for (const Wide result : results)
      expected.push_back(static_cast<uint64_t>(result % goldilocks));
  }
  EXPECT_TRUE(
      same(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kernel.results), expected));
}

}  // namespace
}  // namespace karyon::test
