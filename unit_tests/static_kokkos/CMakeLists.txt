# A project that wants shared libraries and has a static Kokkos. It is only configured, so a stand-in
# with Kokkos' targets serves, whichever kind this machine has.
cmake_minimum_required(VERSION 3.22)
project(static_kokkos LANGUAGES CXX)

add_library(Kokkos::kokkoscore STATIC IMPORTED)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
set(KARYON_ENABLE_KOKKOS_KERNELS OFF)
set(BUILD_SHARED_LIBS ON)
add_subdirectory(../.. karyon)

get_target_property(type karyon::karyon TYPE)
if(NOT type STREQUAL "STATIC_LIBRARY")
  message(FATAL_ERROR "karyon::karyon is a ${type}, and so would hold a second Kokkos.")
endif()
