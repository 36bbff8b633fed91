# The workloads and the means to measure them, which karyon-check, karyon-perf and the tests share.
# They are linked with whichever form of the library the program has.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(FILTER sources EXCLUDE REGEX "^perf/|^check/(job|main)|host_spin")
set(host_spin common/host_spin.cpp)
karyon_hide_from_device(host_spin)
add_library(karyon_workloads STATIC ${sources} ${host_spin})
karyon_configure(karyon_workloads)
target_include_directories(karyon_workloads PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(karyon_workloads PUBLIC Kokkos::kokkos)

set(commit unknown)
find_package(Git QUIET)
if(GIT_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} describe --always --dirty --exclude=*
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE status
                  OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(status EQUAL 0)
    set(commit ${described})
  endif()
  if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)  # it changes with every commit and checkout
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  endif()
endif()
set_property(SOURCE common/build_info.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             KARYON_COMMIT="${commit}")
set_property(SOURCE common/build_info.cpp ${host_spin} APPEND PROPERTY COMPILE_DEFINITIONS KARYON_HOST_KERNELS)

add_executable(karyon-check check/job.cpp check/main.cpp)
karyon_configure(karyon-check)
target_link_libraries(karyon-check PRIVATE karyon_workloads karyon::karyon)
if(KARYON_MPI)
  target_compile_definitions(karyon-check PRIVATE KARYON_HAS_MPI)
  target_link_libraries(karyon-check PRIVATE MPI::MPI_CXX)
endif()

if(KARYON_BUILD_PERF_TESTS)
  add_subdirectory(perf)
endif()
