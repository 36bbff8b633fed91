# The workloads and the means to measure them, which perf_tests and the tests use too.
set(host_spin host_spin.cpp)
karyon_hide_from_device(host_spin)
add_library(karyon_workloads STATIC
  build_info.cpp catalogue.cpp cholesky_cases.cpp conv2d_cases.cpp histogram_cases.cpp ${host_spin}
  json_report.cpp limits.cpp polynomial_cases.cpp repeating.cpp row.cpp runner.cpp table_report.cpp
  timing.cpp volterra_cases.cpp)
karyon_configure(karyon_workloads)
target_include_directories(karyon_workloads PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(karyon_workloads PUBLIC karyon::karyon)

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
set_property(SOURCE build_info.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             KARYON_COMMIT="${commit}")
set_property(SOURCE build_info.cpp ${host_spin} APPEND PROPERTY COMPILE_DEFINITIONS KARYON_HOST_KERNELS)

add_executable(karyon-check job.cpp main.cpp)
karyon_configure(karyon-check)
target_link_libraries(karyon-check PRIVATE karyon_workloads)
if(KARYON_MPI)
  target_compile_definitions(karyon-check PRIVATE KARYON_HAS_MPI)
  target_link_libraries(karyon-check PRIVATE MPI::MPI_CXX)
endif()
