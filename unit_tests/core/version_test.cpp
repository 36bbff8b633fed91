#include <Kokkos_Core.hpp>
#include <karyon/version.hpp>

#include "support/programs.hpp"

namespace karyon::test {
namespace {

TEST(Version, TheMacrosAndTheConfigurationAgreeWithTheBuild) {
  const std::string version = std::to_string(KARYON_VERSION / 10000) + "." +
                              std::to_string(KARYON_VERSION / 100 % 100) + "." +
                              std::to_string(KARYON_VERSION % 100);
  EXPECT_EQ(version, KARYON_TESTS_VERSION);
  std::ostringstream out;
  print_configuration(out << std::hex << std::showpos);
  EXPECT_TRUE(out.str().starts_with("Karyon: " + version +
                                    "\nKokkos: " + std::to_string(KOKKOS_VERSION_MAJOR) + "."));
  EXPECT_TRUE(contains(
      out.str(), std::string("\nexecution spaces: ") + Kokkos::DefaultExecutionSpace::name()));
}

}  // namespace
}  // namespace karyon::test
