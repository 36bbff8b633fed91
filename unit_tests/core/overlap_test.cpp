#include "core/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

namespace karyon::detail {
namespace {

template <class T>
Strided<T, 3> random_view(std::mt19937& random, std::vector<double>& memory) {
  const auto up_to = [&](int most) { return std::uniform_int_distribution(0, most)(random); };
  return {reinterpret_cast<T*>(memory.data()) + up_to(40),
          {up_to(4), up_to(3) + 1, up_to(2) + 1},
          {up_to(30), up_to(12), up_to(9)}};
}

template <class T>
std::multiset<const char*> bytes_of(const Strided<T, 3>& view) {
  std::multiset<const char*> bytes;
  for (Index i = 0; i < view.size(); ++i) {
    const T& element = view(i % view.extent[0], i / view.extent[0] % view.extent[1],
                            i / view.extent[0] / view.extent[1]);
    for (std::size_t byte = 0; byte < sizeof(T); ++byte)
      bytes.insert(reinterpret_cast<const char*>(&element) + byte);
  }
  return bytes;
}

TEST(Overlap, AgreesWithAListOfEveryByte) {
  std::mt19937 random(1);
  std::vector<double> memory(256);
  for (int trial = 0; trial < 5000; ++trial) {
    const auto a = random_view<float>(random, memory);
    const auto b = random_view<double>(random, memory);
    const auto a_bytes = bytes_of(a);
    const auto b_bytes = bytes_of(b);
    const bool shared = std::any_of(a_bytes.begin(), a_bytes.end(),
                                    [&](const char* byte) { return b_bytes.contains(byte); });
    ASSERT_EQ(overlap(Footprint(a), Footprint(b)), shared) << trial;
    ASSERT_EQ(overlap(Footprint(b), Footprint(a)), shared) << trial;
    ASSERT_EQ(overlaps_itself(Footprint(a)),
              std::adjacent_find(a_bytes.begin(), a_bytes.end()) != a_bytes.end())
        << trial;
  }
}

TEST(Overlap, LongInterleavedViewsAreApart) {
  std::vector<double> memory(64);  // only the addresses matter
  constexpr Index rows = Index{1} << 33;
  const Footprint first_half(Strided<double, 3>{memory.data(), {rows, 5, 5}, {50, 5, 1}});
  EXPECT_FALSE(overlap(
      first_half, Footprint(Strided<double, 3>{memory.data() + 25, {rows, 5, 5}, {50, 5, 1}})));
  EXPECT_FALSE(
      overlap(first_half, Footprint(Strided<double, 1>{memory.data() + 49, {rows}, {100}})));
  EXPECT_TRUE(overlap(first_half, Footprint(Strided<double, 1>{memory.data() + 49, {rows}, {51}})));
}

}  // namespace
}  // namespace karyon::detail
