# A project whose Kokkos is not the one that the installed Karyon was built with. It is only
# configured, so a stand-in with Kokkos' targets and configuration header serves.
cmake_minimum_required(VERSION 3.22)
project(other_kokkos LANGUAGES CXX)

file(WRITE ${PROJECT_BINARY_DIR}/KokkosCore_config.h "#define KOKKOS_VERSION 40499\n#define KOKKOS_ENABLE_SERIAL\n")
add_library(Kokkos::kokkoscore INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkoscore INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)
add_library(Kokkos::kokkos INTERFACE IMPORTED)

find_package(karyon QUIET)
set(both "Karyon's: .*KokkosCore_config.h \\(VERSION [0-9]+, .*other_kokkos/KokkosCore_config.h \\(VERSION 40499, SERIAL\\)")
if(karyon_FOUND OR TARGET karyon::karyon OR NOT karyon_NOT_FOUND_MESSAGE MATCHES "${both}")
  message(FATAL_ERROR "Karyon did not refuse this Kokkos by name: '${karyon_NOT_FOUND_MESSAGE}'")
endif()
