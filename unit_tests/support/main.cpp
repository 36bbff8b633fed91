#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <cstdlib>

#include "back_ends.hpp"
#include "devices.hpp"

const bool karyon::test::simulated = KARYON_TESTS_SIMULATED;

namespace {

/// Gives the library the limits of the GPU that KARYON_TEST_GPU names.
void assume_named_device() {
  using karyon::test::simulated;
  const char* const name = std::getenv("KARYON_TEST_GPU");
  if (name == nullptr && !simulated) return;
  auto limits = karyon::test::devices.at(name == nullptr ? "H100" : name);
  // Few threads, so that small tests reach the kernels that are meant for large problems.
  if (simulated) limits.multiprocessors = 4096 / limits.multiprocessor_threads;
  karyon::detail::assume_device_limits(limits);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (testing::GTEST_FLAG(list_tests)) return RUN_ALL_TESTS();  // a login node may have no GPU
  const Kokkos::ScopeGuard kokkos(argc, argv);
  assume_named_device();
  return RUN_ALL_TESTS();
}
