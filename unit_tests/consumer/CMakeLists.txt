# A user's project. The embedding tests build it in each way, and `spack test run` in the first.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

macro(enable_kokkos_language)  # CXX, unless Kokkos takes CUDA or HIP as a CMake language
  if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
    set(CMAKE_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES ${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES})
    enable_language(${Kokkos_COMPILE_LANGUAGE})
  endif()
endmacro()

if(KARYON_SOURCES)
  include(settings.cmake)
  find_package(Kokkos REQUIRED)
  enable_kokkos_language()
  set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)  # Karyon must take the target that is there
  if(KARYON_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(karyon GIT_REPOSITORY ${KARYON_REPOSITORY} GIT_TAG main
                         SOURCE_DIR ${KARYON_SOURCES} BINARY_DIR ${PROJECT_BINARY_DIR}/karyon)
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
  enable_kokkos_language()
endif()

add_executable(first_call first_call.cpp)
set(LIBRARY karyon::karyon CACHE STRING "That, or karyon::histogram, which is all that the program needs")
target_link_libraries(first_call PRIVATE ${LIBRARY})
set_source_files_properties(first_call.cpp PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})

get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(kokkos_type STREQUAL "STATIC_LIBRARY")
  set(EXPECTED_TYPE STATIC_LIBRARY)
endif()
get_target_property(type karyon::histogram TYPE)
if(EXPECTED_TYPE AND NOT type STREQUAL EXPECTED_TYPE)
  message(FATAL_ERROR "karyon::histogram is a ${type}, not a ${EXPECTED_TYPE}.")
endif()
