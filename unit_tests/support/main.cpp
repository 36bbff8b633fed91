#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include "back_ends.hpp"

const bool karyon::test::simulated = KARYON_TESTS_SIMULATED;

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (testing::GTEST_FLAG(list_tests)) return RUN_ALL_TESTS();  // a login node may have no GPU
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
