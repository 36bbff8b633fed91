find_package(GTest REQUIRED)
include(GoogleTest)

get_filename_component(default_data ${PROJECT_SOURCE_DIR}/../shared/data ABSOLUTE)
set(KARYON_TEST_DATA ${default_data} CACHE PATH "The real inputs; tests that need them skip without")

add_library(karyon_test_settings INTERFACE)
target_include_directories(karyon_test_settings INTERFACE . ${PROJECT_SOURCE_DIR}/perf_tests
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(karyon_test_settings INTERFACE KARYON_DEFAULT_TEST_DATA="${KARYON_TEST_DATA}")
target_link_libraries(karyon_test_settings INTERFACE Kokkos::kokkos GTest::gtest karyon_npy)
# The tests' own code takes far longer to optimise than to run.
target_compile_options(karyon_test_settings INTERFACE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${KARYON_DEVICE}>>>:-Og>)

# The tests of the kernels are compiled once, and linked with each form of the library.
add_library(karyon_kernel_tests OBJECT
  cholesky/cholesky_test.cpp cholesky/kernels_test.cpp cholesky/pivot_test.cpp cholesky/storage_test.cpp
  cholesky/update_test.cpp
  contract/contract_test.cpp contract/random_shapes_test.cpp conv2d/adjoint_test.cpp conv2d/batches_test.cpp
  conv2d/conv2d_test.cpp conv2d/convolutions.cpp conv2d/dimensions_test.cpp conv2d/fourier_test.cpp
  conv2d/layers_test.cpp conv2d/separable_test.cpp conv2d/small_fields_test.cpp
  histogram/accumulator_test.cpp
  histogram/fields_test.cpp histogram/histogram_test.cpp histogram/loops_test.cpp
  histogram/profile_test.cpp histogram/snapshot_test.cpp histogram/sums_test.cpp
  polynomial/basis_test.cpp polynomial/plan_test.cpp polynomial/polynomial_test.cpp polynomial/rotation_test.cpp
  polynomial/spectra_test.cpp volterra/envelope_test.cpp volterra/fit_test.cpp
  volterra/series_test.cpp volterra/volterra_test.cpp
  support/arrays.cpp support/recorder.cpp)
karyon_configure(karyon_kernel_tests)
target_link_libraries(karyon_kernel_tests PUBLIC karyon_test_settings)
if(KARYON_KOKKOS_KERNELS)
  target_compile_definitions(karyon_kernel_tests PRIVATE KARYON_TESTS_HAVE_KOKKOS_KERNELS)
endif()
find_package(LAPACK QUIET)
if(LAPACK_FOUND)
  target_sources(karyon_kernel_tests PRIVATE cholesky/lapack_test.cpp)
  target_link_libraries(karyon_kernel_tests PUBLIC LAPACK::LAPACK)
else()
  message(STATUS "Karyon: LAPACK was not found, so the tests beside it are left out")
endif()

foreach(simulated IN ITEMS false true)
  add_library(karyon_test_main_${simulated} OBJECT EXCLUDE_FROM_ALL support/main.cpp)
  karyon_configure(karyon_test_main_${simulated})
  target_compile_definitions(karyon_test_main_${simulated} PRIVATE KARYON_TESTS_SIMULATED=${simulated})
  target_link_libraries(karyon_test_main_${simulated} PRIVATE karyon_test_settings)
endforeach()

function(karyon_discover_tests target)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 ${ARGN})
endfunction()

add_executable(karyon-tests
  cholesky/one_matrix_test.cpp cholesky/team_test.cpp cholesky/tiling_test.cpp contract/dispatch_test.cpp
  contract/failing_allocator.cpp contract/large_test.cpp contract/load_test.cpp contract/refusal_test.cpp
  core/memory_test.cpp core/overlap_test.cpp core/version_test.cpp core/view_types_test.cpp
  histogram/axes_test.cpp polynomial/goldilocks_test.cpp programs/check_test.cpp
  programs/examples_test.cpp programs/npy_test.cpp programs/sweep_test.cpp)
karyon_configure(karyon-tests)
karyon_discover_tests(karyon-tests)
target_compile_definitions(karyon-tests PRIVATE KARYON_TESTS_VERSION="${KARYON_VERSION}")
find_package(Threads REQUIRED)
target_link_libraries(karyon-tests PRIVATE karyon_test_main_false karyon_kernel_tests karyon_workloads
                      karyon::karyon Threads::Threads)
get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
add_dependencies(karyon-tests karyon-check ${examples})  # it runs them
find_package(Eigen3 QUIET NO_MODULE)
if(TARGET Eigen3::Eigen AND NOT KARYON_DEVICE)  # nvcc needs flags of the user's choice for Eigen
  target_compile_definitions(karyon-tests PRIVATE KARYON_TESTS_HAVE_EIGEN)
  target_link_libraries(karyon-tests PRIVATE Eigen3::Eigen)
endif()
if(KARYON_KOKKOS_KERNELS)
  target_sources(karyon-tests PRIVATE cholesky/kokkos_kernels_test.cpp)
  target_link_libraries(karyon-tests PRIVATE ${KARYON_KOKKOS_KERNELS})
endif()

if(KARYON_SIMULATE_GPU AND NOT KARYON_DEVICE)
  add_subdirectory(simulation)
  add_executable(karyon-tests-simulated)
  target_link_libraries(karyon-tests-simulated PRIVATE karyon_test_main_true karyon_kernel_tests
                        karyon_workloads karyon_simulated)
  foreach(gpu IN ITEMS H100 T4 MI250)
    karyon_discover_tests(karyon-tests-simulated TEST_PREFIX Simulated${gpu}/
                          PROPERTIES ENVIRONMENT KARYON_TEST_GPU=${gpu})
  endforeach()
endif()

# A user's flags, and not those of karyon_configure.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  add_executable(karyon-tests-fast-math contract/fast_math_test.cpp)
  karyon_use_kokkos_language(karyon-tests-fast-math)
  target_include_directories(karyon-tests-fast-math PRIVATE .)
  target_compile_options(karyon-tests-fast-math PRIVATE -O3 -ffast-math $<$<BOOL:${KARYON_NVCC}>:--use_fast_math>)
  target_link_options(karyon-tests-fast-math PRIVATE $<HOST_LINK:-ffast-math>)
  target_link_libraries(karyon-tests-fast-math PRIVATE karyon_test_main_false karyon::karyon GTest::gtest)
  karyon_discover_tests(karyon-tests-fast-math)
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME Report.WritesTheTables COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/programs/report_test.py)
  add_executable(karyon-onnx-layer onnx/layer.cpp)
  karyon_configure(karyon-onnx-layer)
  target_link_libraries(karyon-onnx-layer PRIVATE karyon_test_settings karyon::conv2d)
  add_test(NAME Onnx.PublishedCases
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/onnx/onnx_test.py $<TARGET_FILE:karyon-onnx-layer>)
  set_tests_properties(Onnx.PublishedCases PROPERTIES SKIP_RETURN_CODE 77)
endif()

include(mpi_tests.cmake)
include(uhi_tests.cmake)
include(build_tests.cmake)
