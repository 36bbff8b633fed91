# Argument checks and the choice of algorithm, which ask whether the build has a GPU.
set(dispatch_sources
    cholesky/cholesky.cpp
    conv2d/choice.cpp
    histogram/fit.cpp
    histogram/schedule.cpp
    polynomial/products.cpp
    polynomial/transforms.cpp
    support/on_device.cpp
    volterra/filter.cpp
    volterra/outline.cpp)

# Kernels for a GPU.
set(device_sources
    cholesky/device_grid_columns.cpp
    cholesky/device_grid_matrices.cpp
    cholesky/device_registers.cpp
    cholesky/device_upper_triangle.cpp
    conv2d/device_direct.cpp
    conv2d/device_product.cpp
    conv2d/device_scratch.cpp
    histogram/device_adjacent_rows.cpp
    histogram/device_column.cpp
    histogram/device_range.cpp
    histogram/device_scratch.cpp
    histogram/device_two_level.cpp
    histogram/device_weights.cpp
    polynomial/device_long_products.cpp
    polynomial/device_products.cpp
    polynomial/device_spectra.cpp
    polynomial/device_transpose.cpp
    volterra/device_rows.cpp
    volterra/device_tiles.cpp
    volterra/device_unrolled.cpp)

# Kernels on host vectors.
set(host_sources
    cholesky/host_lanes.cpp
    conv2d/host_convolve.cpp
    histogram/host_cells.cpp
    histogram/host_count.cpp
    histogram/host_range.cpp
    histogram/host_two_level.cpp
    polynomial/host_products.cpp
    polynomial/host_spectra.cpp
    support/configuration.cpp
    volterra/host_rows.cpp)

# What every back end shares.
set(common_sources
    cholesky/general.cpp
    conv2d/checks.cpp
    conv2d/conv2d.cpp
    conv2d/general.cpp
    conv2d/pack_filter.cpp
    histogram/axes.cpp
    histogram/density.cpp
    histogram/edges.cpp
    histogram/histogram.cpp
    histogram/operands.cpp
    histogram/plan.cpp
    histogram/range.cpp
    histogram/scatter.cpp
    histogram/totals.cpp
    histogram/uniform_axis.cpp
    polynomial/few_points.cpp
    polynomial/modular.cpp
    polynomial/pointwise.cpp
    polynomial/residue_basis.cpp
    polynomial/roots.cpp
    polynomial/schoolbook.cpp
    support/agreement.cpp
    support/checks.cpp
    support/device_limits.cpp
    support/execution.cpp
    support/first_launch.cpp
    support/overlap.cpp
    support/parcel.cpp
    support/workspace.cpp
    volterra/general.cpp
    volterra/pack.cpp
    volterra/plan.cpp
    volterra/volterra.cpp)

if(KARYON_KOKKOS_KERNELS)
  list(APPEND common_sources conv2d/blas.cpp)
endif()

function(karyon_add_library target)
  add_library(${target} ${ARGN})
  karyon_configure(${target})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC Kokkos::kokkos)
  target_compile_definitions(${target} PRIVATE KARYON_IEEE_FLAGS)
  if(KARYON_NVCC)  # whatever --use_fast_math would say
    target_compile_options(${target} PRIVATE --ftz=false --prec-div=true --prec-sqrt=true)
  endif()
  if(KARYON_KOKKOS_KERNELS)
    target_compile_definitions(${target} PRIVATE KARYON_HAS_KOKKOS_KERNELS)
    target_link_libraries(${target} PRIVATE ${KARYON_KOKKOS_KERNELS})
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

karyon_add_library(karyon_common OBJECT ${common_sources})
target_compile_definitions(karyon_common PRIVATE KARYON_UNROLL=)
karyon_hide_from_device(host_sources)
karyon_add_library(karyon_host OBJECT ${host_sources})
target_compile_definitions(karyon_host PRIVATE KARYON_HOST_KERNELS KARYON_BUILD_TYPE="$<CONFIG>"
                           KARYON_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
# Some inlined functions return vectors that are two registers wide.
target_compile_options(karyon_host PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-psabi>)

karyon_add_library(karyon ${KARYON_LIBRARY_TYPE} ${dispatch_sources}
                   $<TARGET_OBJECTS:karyon_common> $<TARGET_OBJECTS:karyon_host>)
if(KARYON_DEVICE)
  target_sources(karyon PRIVATE ${device_sources})
endif()
string(REGEX MATCH "^[0-9]+\\.[0-9]+" major_and_minor ${KARYON_VERSION})
set_target_properties(karyon PROPERTIES VERSION ${KARYON_VERSION} SOVERSION ${major_and_minor})
add_library(karyon::karyon ALIAS karyon)

# The same library with its GPU kernels on simulated teams, so that they are tested without a GPU.
if(KARYON_BUILD_TESTS AND KARYON_SIMULATE_GPU AND NOT KARYON_DEVICE)
  karyon_add_library(karyon_simulated STATIC ${dispatch_sources} ${device_sources}
                     ${PROJECT_SOURCE_DIR}/unit_tests/simulation/simulated_team.cpp
                     $<TARGET_OBJECTS:karyon_common> $<TARGET_OBJECTS:karyon_host>)
  # Little unrolling, inlining and optimising make it several times quicker to compile.
  target_compile_definitions(karyon_simulated PRIVATE KARYON_SIMULATED_DEVICE KARYON_UNROLL=
                             KOKKOS_IMPL_FORCEINLINE_FUNCTION=inline)
  target_compile_options(karyon_simulated PRIVATE $<$<CONFIG:Release>:-O1>
                         $<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions-called-once>)
  target_include_directories(karyon_simulated PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests/simulation)
endif()
