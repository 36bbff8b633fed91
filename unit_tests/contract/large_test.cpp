// Views of more than 2^31 elements. They need 18 GB, so they run only with KARYON_LARGE_TESTS set.
#include <karyon/karyon.hpp>

#include <cstdlib>

#include "common/arrays.hpp"
#include "support/back_ends.hpp"

namespace karyon::test {
namespace {

/// Whether the buffer repeats the values.
template <class T>
bool repeats(const check::Buffer<T>& buffer, const std::vector<check::Exact<T>>& values) {
  using Word = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                           std::type_identity<T>>::type;
  return check::Placement({std::ssize(buffer)}, check::Layout::right)
             .largest_error(reinterpret_cast<const Word*>(buffer.data()), 1,
                            {{{{std::ssize(values)}}, values}}) == 0;
}

template <class Data, class Order = Kokkos::LayoutRight, class T, class... Extents>
auto shaped(const check::Buffer<T>& buffer, Extents... extents) {
  return Kokkos::View<Data, Order>(buffer.data(), extents...);
}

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
    check::Placement({size}, check::Layout::right)
        .fill(buffer.data(), 1, sizeof(T), {{std::ssize(pattern)}}, pattern.data());
    return buffer;
  }

  Kokkos::DefaultExecutionSpace exec;
};

TEST_F(Large, HistogramCountsPast2To32) {
  const auto samples = repeated<float>({0}, 2 * past_int);
  Kokkos::deep_copy(Kokkos::subview(samples, samples.size() - 1), 1.0F);
  const auto counts = check::make_buffer<std::uint64_t>(2);
  histogram(exec, samples, fit_axis(exec, samples, 2), counts);
  EXPECT_TRUE(repeats(counts, {2 * past_int - 1, 1}));
}

TEST_F(Large, HistogramsOfEveryMethodAndOfRows) {
  const auto samples = repeated<std::uint8_t>({0, 1, 1}, 3 * past_int);
  const auto counts = check::make_buffer<std::uint64_t>(6);
  for (const auto method :
       {HistogramMethod::scratch, HistogramMethod::scatter, HistogramMethod::two_level}) {
    histogram(exec, samples, Axis(6, 0, 6), counts, method);
    EXPECT_TRUE(repeats(counts, {past_int, 2 * past_int, 0, 0, 0, 0}));
  }
  histogram_rows(exec, shaped<std::uint8_t**>(samples, 2, 3 * past_int / 2), Axis(3, 0, 3),
                 shaped<std::uint64_t**>(counts, 2, 3));
  EXPECT_TRUE(repeats(counts, {past_int / 2, past_int, 0}));
  histogram_rows(exec, shaped<std::uint8_t**, Kokkos::LayoutLeft>(samples, 3, past_int),
                 Axis(2, 0, 2), shaped<std::uint64_t**>(counts, 3, 2));
  EXPECT_TRUE(repeats(counts, {past_int, 0, 0, past_int, 0, past_int}));
}

TEST_F(Large, Cholesky) {
  const auto a = repeated<float>({4, 0, 0, 16, 1, 1, 1, 2, 0.25, 0, 0, 1}, past_int);
  const auto info = repeated<int>({-1}, past_int / 4);
  const auto matrices = shaped<float***>(a, info.size(), 2, 2);
  cholesky_invert(exec, matrices, matrices, info);
  EXPECT_TRUE(repeats(a, {0.25, 0, 0, 0.0625, 2, -1, -1, 1, 4, 0, 0, 1}));
  EXPECT_TRUE(repeats(info, {0}));
}

TEST_F(Large, Volterra) {
  const auto y = repeated<float>({-1}, past_int - 1);
  const auto kernel = repeated<float>({1}, 8);
  volterra(exec, repeated<float>({1, 2, 3}, past_int), shaped<float***>(kernel, 2, 2, 2), y);
  EXPECT_TRUE(repeats(y, {27, 125, 64}));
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
  conv2d(exec, shaped<float****>(x, 1, 128, 4096, 4096), shaped<float****>(w, 1, 128, 1, 1),
         shaped<float****>(y, 1, 1, 4096, 4096));
  EXPECT_TRUE(repeats(y, {8256}));
}

TEST_F(Large, Polynomial) {
  std::vector<int> rows;
  std::vector<std::uint64_t> squares;
  for (int value = 1; value <= 3; ++value) {
    rows.insert(rows.end(), 1024, value);
    for (int k = 0; k < 1024; ++k) squares.push_back(value * value * (2 * k + 2 - 1024));
  }
  const auto a = repeated(rows, past_int);
  for (const ProductMethod method : {ProductMethod::fft, ProductMethod::ntt}) {
    const auto c = repeated<int>({-1}, past_int);
    const auto operand = shaped<int**>(a, past_int / 1024, 1024);
    negacyclic_multiply(exec, operand, operand, shaped<int**>(c, past_int / 1024, 1024), method);
    EXPECT_TRUE(repeats(c, squares));
  }
}

}  // namespace
}  // namespace karyon::test
