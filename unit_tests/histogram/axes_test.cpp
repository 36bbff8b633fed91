// The edges that axes publish.
#include "histogram/histograms.hpp"

namespace karyon::test {
namespace {

TEST(Axes, AUniformAxisRoundsTheProductBeforeTheSum) {
  const UniformAxis axis(10, -0.3, 0.7);
  EXPECT_EQ(axis.edge(3), 0x1p-54);  // a fused multiply-add gives half of that
  EXPECT_EQ(axis.edge(0), -0.3);
  EXPECT_EQ(axis.edge(10), 0.7);
  EXPECT_EQ(Axis(axis).edges(), axis.edges());
}

TEST(Axes, ALogAxisHitsItsEndsAndThePowersOfTen) {
  EXPECT_EQ(LogAxis(5, 0.01, 1000).edges(), (std::vector<double>{0.01, 0.1, 1, 10, 100, 1000}));
  const LogAxis axis(2, 3, 12);
  EXPECT_EQ(axis.edge(0), 3);
  EXPECT_DOUBLE_EQ(axis.edge(1), 6);
  EXPECT_EQ(axis.edge(2), 12);
}

TEST(Axes, AnIntegerAxisHasExactEdges) {
  constexpr std::int64_t far = (std::int64_t{1} << 60) + 1;
  EXPECT_EQ(IntegerAxis(far, far + 2).edges(), (std::vector{far, far + 1, far + 2}));
  EXPECT_EQ(Axis(IntegerAxis(-1, 1)).edges(), (std::vector<double>{-1, 0, 1}));
}

TEST(Axes, AreEqualIfTheyPutEverySampleInTheSamePlace) {
  EXPECT_TRUE(Axis(2, 0, 2) == VariableAxis({0, 1, 2}));
  EXPECT_FALSE(Axis(2, 0, 2) == VariableAxis({0, 1.5, 2}));
  EXPECT_FALSE(Axis(2, 0, 2) == IntegerAxis(0, 2));  // they differ on the sample 2
  EXPECT_FALSE(IntegerAxis(INT64_MIN, INT64_MIN + 2) == IntegerAxis(INT64_MIN + 1, INT64_MIN + 3));
}

}  // namespace
}  // namespace karyon::test
