// How memory is divided and indexed: plans, scratch and arrays.
#include <gtest/gtest.h>
#include <karyon/karyon.hpp>

#include "backend/scratch.hpp"
#include "core/plan.hpp"
#include "support/recorder.hpp"

namespace karyon::test {

namespace {

template <class Make>
void expect_bytes_to_be_what_is_allocated(const Make& make) {
  std::optional<decltype(make())> plan;
  const Events events = record([&] { plan.emplace(make()); });
  EXPECT_EQ(plan->bytes(), events.bytes_under("karyon::"));
  const auto taken = std::move(*plan);
  EXPECT_EQ(taken.bytes(), events.bytes_under("karyon::"));
  EXPECT_EQ(plan->bytes(), 0U);  // NOLINT(bugprone-use-after-move)
}

TEST(Memory, EveryPlanTellsItsBytes) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<float**> square("square", 20, 20);
  const Kokkos::View<int*> key("key", 64);
  NegacyclicPlan<int> products(exec, 64);
  expect_bytes_to_be_what_is_allocated([&] { return Histogram(exec, UniformAxis(100000, 0, 1)); });
  expect_bytes_to_be_what_is_allocated(
      [&] { return WeightedHistogram(exec, LogAxis(50, 1, 2), IntegerAxis(0, 3)); });
  expect_bytes_to_be_what_is_allocated([&] { return Conv2dPlan<float>(exec, square); });
  expect_bytes_to_be_what_is_allocated(
      [&] { return VolterraPlan<float>(exec, {.second = square}); });
  expect_bytes_to_be_what_is_allocated([&] { return NegacyclicPlan<int>(exec, 64); });
  expect_bytes_to_be_what_is_allocated([&] { return PreparedOperand<int>(exec, products, key); });
  expect_bytes_to_be_what_is_allocated([&] { return NegacyclicFftPlan(exec, 64); });
  expect_bytes_to_be_what_is_allocated([&] { return NegacyclicNttPlan(exec, 64); });
}

TEST(Memory, ThePartsOfAPlanAreAlignedAndEmptyOnesTakeNothing) {
  detail::PlanSetup setup;
  EXPECT_EQ(setup.reserve<char>(3).offset, 0);
  EXPECT_EQ(setup.reserve<int>(0).count, 0);
  EXPECT_EQ(setup.bytes, 3);
  EXPECT_EQ(setup.reserve<double>(2).offset, 128);
  EXPECT_EQ(setup.bytes, 144);
}

struct ThreeArrays {
  double* first;
  double* overlaid;
  int* last;

  ThreeArrays(detail::ScratchArena& arena, int overlaid_count)
      : first(arena.take<double>(2)),
        overlaid(arena.overlay<double>(overlaid_count)),
        last(arena.take<int>(3)) {}
};

TEST(Memory, ScratchIsMeasuredAsItIsDivided) {
  EXPECT_EQ(detail::scratch_bytes<ThreeArrays>(1), 28U);
  EXPECT_EQ(detail::scratch_bytes<ThreeArrays>(4), 48U);
  double scratch[6];
  detail::ScratchArena arena(scratch);
  const ThreeArrays arrays(arena, 4);
  EXPECT_EQ(arrays.first, scratch);
  EXPECT_EQ(arrays.overlaid, scratch + 2);
  EXPECT_EQ(static_cast<void*>(arrays.last), scratch + 2);
}

TEST(Memory, ADebugBuildStopsAtAnIndexOutOfBounds) {
  int cells[12] = {};
  const detail::Strided<int, 2> array{cells, {2, 3}, {3, 1}};
  EXPECT_TRUE(array.holds({1, 2}));
  EXPECT_FALSE(array.holds({0, 3}));
  EXPECT_FALSE(array.holds({-1, 0}));
#ifdef KARYON_CHECK_BOUNDS
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(array(2, 0), "an index is out of bounds");
#endif
}

}  // namespace

}  // namespace karyon::test
