// Views of more than 2^31 elements. They need 18 GB, so they run only with KARYON_LARGE_TESTS set.
#include <karyon/karyon.hpp>

#include <cstdlib>

#include "check/repeating.hpp"
#include "support/back_ends.hpp"

namespace karyon::test {
namespace {

using check::Answers;
using check::array;
using check::largest_error;

class Large : public testing::Test {
 protected:
  static constexpr std::int64_t past_int = (std::int64_t{1} << 31) + 3072;

  void SetUp() override {
    if (std::getenv("KARYON_LARGE_TESTS") == nullptr || simulated)
      GTEST_SKIP() << "set KARYON_LARGE_TESTS to run it";
  }

  template <class T>
  static check::Buffer<T> repeated(const std::vector<T>& pattern, std::int64_t size) {
    auto buffer = check::make_buffer<T>(size);
    check::repeat(pattern, buffer);
    return buffer;
  }

  Kokkos::DefaultExecutionSpace exec;
};

TEST_F(Large, HistogramCountsPast2To32) {
  const auto samples = repeated<float>({0}, 2 * past_int);
  Kokkos::deep_copy(Kokkos::subview(samples, samples.size() - 1), 1.0F);
  const auto counts = check::make_buffer<std::uint64_t>(2);
  histogram(exec, samples, fit_axis(exec, samples, 2), counts);
  EXPECT_EQ(largest_error(counts, Answers::exact({2.0 * past_int - 1, 1})), 0);
}

TEST_F(Large, HistogramsOfEveryMethodAndOfRows) {
  const auto samples = repeated<std::uint8_t>({0, 1, 1}, 3 * past_int);
  const auto counts = check::make_buffer<std::uint64_t>(6);
  for (const auto method :
       {HistogramMethod::scratch, HistogramMethod::scatter, HistogramMethod::two_level}) {
    histogram(exec, samples, Axis(6, 0, 6), counts, method);
    EXPECT_EQ(largest_error(counts, Answers::exact({past_int, 2.0 * past_int, 0, 0, 0, 0})), 0);
  }
  histogram_rows(exec, array<std::uint8_t**>(samples, 2, 3 * past_int / 2), Axis(3, 0, 3),
                 array<std::uint64_t**>(counts, 2, 3));
  EXPECT_EQ(largest_error(counts, Answers::exact({past_int / 2.0, past_int, 0})), 0);
  histogram_rows(exec, array<std::uint8_t**, Kokkos::LayoutLeft>(samples, 3, past_int),
                 Axis(2, 0, 2), array<std::uint64_t**>(counts, 3, 2));
  EXPECT_EQ(largest_error(counts, Answers::exact({past_int, 0, 0, past_int, 0, past_int})), 0);
}

TEST_F(Large, Cholesky) {
  const auto a = repeated<float>({4, 0, 0, 16, 1, 1, 1, 2, 0.25, 0, 0, 1}, past_int);
  const auto info = repeated<int>({-1}, past_int / 4);
  const auto matrices = array<float***>(a, info.size(), 2, 2);
  cholesky_invert(exec, matrices, matrices, info);
  EXPECT_EQ(largest_error(a, Answers::exact({0.25, 0, 0, 0.0625, 2, -1, -1, 1, 4, 0, 0, 1})), 0);
  EXPECT_EQ(largest_error(info, Answers::exact({0})), 0);
}

TEST_F(Large, Volterra) {
  const auto y = repeated<float>({-1}, past_int - 1);
  const auto kernel = repeated<float>({1}, 8);
  volterra(exec, repeated<float>({1, 2, 3}, past_int), array<float***>(kernel, 2, 2, 2), y);
  EXPECT_EQ(largest_error(y, Answers::exact({27, 125, 64})), 0);
}

TEST_F(Large, Conv2d) {
  constexpr std::int64_t plane = std::int64_t{4096} * 4096;
  const auto x = check::make_buffer<float>(128 * plane);
  for (std::int64_t c = 0; c < 128; ++c) {
    Kokkos::deep_copy(Kokkos::subview(x, std::pair(c * plane, (c + 1) * plane)),
                      static_cast<float>(c + 1));
  }
  const auto w = repeated<float>({1}, 128);
  const auto y = repeated<float>({-1}, plane);
  conv2d(exec, array<float****>(x, 1, 128, 4096, 4096), array<float****>(w, 1, 128, 1, 1),
         array<float****>(y, 1, 1, 4096, 4096));
  EXPECT_EQ(largest_error(y, Answers::exact({8256})), 0);
}

TEST_F(Large, Polynomial) {
  std::vector<int> rows;
  std::vector<double> squares;
  for (int value = 1; value <= 3; ++value) {
    rows.insert(rows.end(), 1024, value);
    for (int k = 0; k < 1024; ++k) squares.push_back(value * value * (2 * k + 2 - 1024));
  }
  const auto a = repeated(rows, past_int);
  for (const ProductMethod method : {ProductMethod::fft, ProductMethod::ntt}) {
    const auto c = repeated<int>({-1}, past_int);
    const auto operand = array<int**>(a, past_int / 1024, 1024);
    negacyclic_multiply(exec, operand, operand, array<int**>(c, past_int / 1024, 1024), method);
    EXPECT_EQ(largest_error(c, Answers::exact(squares)), 0);
  }
}

}  // namespace
}  // namespace karyon::test
