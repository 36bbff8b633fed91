# A project that wants shared libraries and has a static Kokkos. It is only configured, so a stand-in
# with Kokkos' targets serves, whichever kind this machine has.
cmake_minimum_required(VERSION 3.22)
project(static_kokkos LANGUAGES CXX)

add_library(Kokkos::kokkoscore STATIC IMPORTED)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
set(KARYON_ENABLE_KOKKOS_KERNELS OFF)
set(BUILD_SHARED_LIBS ON)
add_subdirectory(../.. karyon)

get_target_property(families karyon::karyon INTERFACE_LINK_LIBRARIES)
foreach(library IN ITEMS karyon::core karyon::math ${families})
  get_target_property(type ${library} TYPE)
  if(NOT type STREQUAL "STATIC_LIBRARY")
    message(FATAL_ERROR "${library} is a ${type}, and so would hold a second Kokkos.")
  endif()
endforeach()
