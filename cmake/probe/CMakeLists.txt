# For scripts/common.sh: writes the folder of PACKAGE's CMake files to "found", if there is a usable one.
cmake_minimum_required(VERSION 3.22)
project(probe LANGUAGES CXX)

find_package(${PACKAGE} CONFIG QUIET)
if(${PACKAGE}_FOUND AND NOT (PACKAGE STREQUAL "Kokkos" AND Kokkos_VERSION VERSION_LESS 4.5))
  file(WRITE ${CMAKE_BINARY_DIR}/found "${${PACKAGE}_DIR}")
endif()
