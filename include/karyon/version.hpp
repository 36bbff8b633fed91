#pragma once

#include <iosfwd>

#define KARYON_VERSION_MAJOR 0
#define KARYON_VERSION_MINOR 2
#define KARYON_VERSION_PATCH 0

/// For comparisons: version 1.2.3 is 10203.
#define KARYON_VERSION \
  (KARYON_VERSION_MAJOR * 10000 + KARYON_VERSION_MINOR * 100 + KARYON_VERSION_PATCH)

namespace karyon {

/// Writes how the library was built, as lines of "name: value". Kokkos need not be initialised.
void print_configuration(std::ostream& out);

}  // namespace karyon
