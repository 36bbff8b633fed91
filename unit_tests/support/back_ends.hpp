// Running a test on every execution space of the build.
#pragma once

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <string>
#include <vector>

namespace karyon::test {

/// Whether this executable is the one whose GPU kernels run on simulated teams.
extern const bool simulated;

template <class Body>
void for_each_space_type(const Body& body) {
  using Default = Kokkos::DefaultExecutionSpace;
  using Host = Kokkos::DefaultHostExecutionSpace;
  body(std::type_identity<Default>());
  if constexpr (!std::is_same_v<Default, Host>) body(std::type_identity<Host>());
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (!std::is_same_v<Host, Kokkos::Serial>) body(std::type_identity<Kokkos::Serial>());
#endif
}

inline std::vector<std::string> space_names() {
  std::vector<std::string> names;
  for_each_space_type([&](auto tag) { names.emplace_back(decltype(tag)::type::name()); });
  if (simulated) names.resize(1);
  return names;
}

/// A suite whose tests run once for each execution space.
class OnEverySpace : public testing::TestWithParam<std::string> {
 protected:
  /// Calls `body` with an instance of this test's space.
  template <class Body>
  static void with_space(const Body& body) {
    for_each_space_type([&](auto tag) {
      using Space = typename decltype(tag)::type;
      if (GetParam() == Space::name()) body(Space());
    });
  }

  static bool on_gpu() {
    return GetParam() != Kokkos::DefaultHostExecutionSpace::name() && GetParam() != "Serial";
  }
  static bool uses_gpu_kernels() { return simulated || on_gpu(); }
};

}  // namespace karyon::test

#define KARYON_ON_EVERY_SPACE(Suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(karyon::test::space_names()), \
                           [](const auto& space) { return space.param; })
