#include <Kokkos_Core.hpp>
#include <karyon/version.hpp>

#include <ostream>
#include <sstream>

#include "backend/vector.hpp"

namespace karyon {

void print_configuration(std::ostream& out) {
  using Default = Kokkos::DefaultExecutionSpace;
  using Host = Kokkos::DefaultHostExecutionSpace;
  std::ostringstream text;  // whatever format `out` is set to
  text << "Karyon: " << KARYON_VERSION_MAJOR << '.' << KARYON_VERSION_MINOR << '.'
       << KARYON_VERSION_PATCH << "\nKokkos: " << KOKKOS_VERSION_MAJOR << '.'
       << KOKKOS_VERSION_MINOR << '.' << KOKKOS_VERSION_PATCH
       << "\nexecution spaces: " << Default::name();
  if (!std::is_same_v<Default, Host>) text << ' ' << Host::name();
#ifdef KOKKOS_ENABLE_SERIAL
  if (!std::is_same_v<Host, Kokkos::Serial>) text << " Serial";
#endif
#ifdef KARYON_HAS_KOKKOS_KERNELS
  text << "\nKokkos Kernels: yes";
#else
  text << "\nKokkos Kernels: no";
#endif
  text << "\nhost vector bits: " << 8 * detail::vector_bytes << "\ncompiler: " << KARYON_COMPILER
       << "\nbuild type: " << KARYON_BUILD_TYPE << '\n';
  out << text.str();
}

}  // namespace karyon
