# A user's project. The embedding tests build it in each way, and `spack test run` in the first.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(KARYON_SOURCES OR KARYON_REPOSITORY)
  include(settings.cmake)
  find_package(Kokkos REQUIRED)
  set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)  # Karyon must take the target that is there
  if(KARYON_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(karyon GIT_REPOSITORY ${KARYON_REPOSITORY} GIT_TAG main)
  endif()

  list_settings(before)
  if(KARYON_REPOSITORY)
    FetchContent_MakeAvailable(karyon)
  else()
    add_subdirectory(${KARYON_SOURCES} karyon)
  endif()
  list_settings(after)
  expect_only_the_library("${before}" "${after}")
else()
  find_package(karyon 0.1 REQUIRED)
endif()

add_executable(first_call first_call.cpp)
target_link_libraries(first_call PRIVATE karyon::karyon)

get_target_property(type karyon::karyon TYPE)
if(EXPECTED_TYPE AND NOT type STREQUAL EXPECTED_TYPE)
  message(FATAL_ERROR "karyon::karyon is a ${type}, not a ${EXPECTED_TYPE}.")
endif()
