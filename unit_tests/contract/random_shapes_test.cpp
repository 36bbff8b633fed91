// The property test of every family: the sweep's own random shapes, at a small size.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include "common/sweep.hpp"

namespace karyon::test {

namespace {

using RandomShapes = testing::TestWithParam<const char*>;

TEST_P(RandomShapes, GiveTheAnswersOfTheReferenceLoops) {
  const check::Sweep sweep{&check::family_named(GetParam(), "the test"), 2026, 100, 1 << 17};
  for (int number = 0; number < sweep.shapes; ++number) {
    const check::WorkloadEntry entry = sweep.shape(number);
    const auto workload = entry.make();
    workload->reset();
    EXPECT_GT(workload->error(), workload->tolerance) << entry.name << " is right before it runs";
    workload->run();
    EXPECT_LE(workload->error(), workload->tolerance) << entry.name;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Of, RandomShapes, testing::Values("histogram", "cholesky", "volterra", "conv2d", "polynomial"),
    [](const auto& family) {
      return std::string(family.param) + "_" + Kokkos::DefaultExecutionSpace::name();
    });

}  // namespace

}  // namespace karyon::test
