#include "common/catalogue.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <stdexcept>

namespace karyon::check {

Index filling_size(Index on_gpu) {
  const Index threads = Kokkos::DefaultExecutionSpace().concurrency();
  return on_gpu / 4 * std::clamp<Index>(threads / 8, 1, 4);
}

Draw::Draw(int seed, int number, Index work_bytes) : bytes(work_bytes) {
  std::seed_seq seeds{seed, number};
  random_.seed(seeds);
}

int Draw::size(Index least, Index most) {
  const double ratio = static_cast<double>(std::max(least, most) + 1) / static_cast<double>(least);
  const double share = static_cast<double>(random_() >> 11) * 0x1p-53;
  return static_cast<int>(static_cast<double>(least) * std::pow(ratio, share));
}

Index Draw::items(const Cost& each) const {
  constexpr double multiply_adds_in_a_byte = 16;  // in about the same time
  return static_cast<Index>(
      static_cast<double>(bytes) /
      std::max(each.bytes, (each.multiply_adds + each.word_products) / multiply_adds_in_a_byte));
}

const std::vector<Family>& families() {
  static const std::vector<Family> all{{"histogram", add_histogram_cases, draw_histogram},
                                       {"cholesky", add_cholesky_cases, draw_cholesky},
                                       {"volterra", add_volterra_cases, draw_volterra},
                                       {"conv2d", add_conv2d_cases, draw_conv2d},
                                       {"polynomial", add_polynomial_cases, draw_polynomial}};
  return all;
}

const Family& family_named(const std::string& name, const std::string& flag) {
  for (const Family& family : families()) {
    if (family.name == name) return family;
  }
  throw std::invalid_argument(flag + " got '" + name +
                              "'; expected histogram, cholesky, volterra, conv2d or polynomial");
}

std::string word_for(Layout layout) {
  constexpr std::array words{"", ",left", ",soa", ",channels_last", ",padded", ",strided"};
  return words.at(static_cast<int>(layout));
}

std::vector<WorkloadEntry> all_workloads(int factor) {
  Catalogue list{factor, {}};
  for (const Family& family : families()) family.add_cases(list);
  return list.entries;
}

}  // namespace karyon::check
