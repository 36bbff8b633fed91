# A library for each layer and each family. The folder of a source says how it is compiled:
#   host/     on compiler vectors, and out of the sight of nvcc's device pass
#   device/   only where there is a GPU, or simulated teams
#   the rest  for every back end. Only *plan.cpp knows whether the GPU kernels are there.

# For most x86 CPUs, GCC copies a struct of vectors in halves, and the next load of one then stalls.
set(whole_moves -mmove-max=512 -mstore-max=512)
include(CheckCompilerFlag)
check_compiler_flag(${KARYON_LANGUAGE} -mmove-max=512 KARYON_HAS_WHOLE_MOVES)

function(karyon_add_library target)
  add_library(${target} ${ARGN})
  karyon_configure(${target})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC Kokkos::kokkos)
  target_compile_definitions(${target} PRIVATE KARYON_IEEE_FLAGS
                             $<$<BOOL:${KARYON_KOKKOS_KERNELS}>:KARYON_HAS_KOKKOS_KERNELS>)
  if(KARYON_NVCC)  # whatever --use_fast_math would say
    target_compile_options(${target} PRIVATE --ftz=false --prec-div=true --prec-sqrt=true)
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT KARYON_INSTALL AND NOT PROJECT_IS_TOP_LEVEL)  # so that a project compiles only what it links
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# karyon_add_component(name SOURCES pattern... [USES library...]): the library karyon::name.
function(karyon_add_component name)
  cmake_parse_arguments(given "" "" "SOURCES;USES" ${ARGN})
  file(GLOB common CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${given_SOURCES})
  if(NOT KARYON_KOKKOS_KERNELS)
    list(FILTER common EXCLUDE REGEX "/blas.cpp")
  endif()
  set(host_pattern "/host/")
  set(device_pattern "/device/")
  set(plan_pattern "(plan|on_device).cpp")
  foreach(kind IN ITEMS host device plan)
    set(${kind} ${common})
    list(FILTER ${kind} INCLUDE REGEX ${${kind}_pattern})
    list(FILTER common EXCLUDE REGEX ${${kind}_pattern})
  endforeach()

  set(target karyon_${name})
  karyon_add_library(${target}_common OBJECT ${common})
  target_compile_definitions(${target}_common PRIVATE KARYON_UNROLL=)
  set(objects $<TARGET_OBJECTS:${target}_common>)
  if(host)
    karyon_hide_from_device(host)
    karyon_add_library(${target}_host OBJECT ${host})
    target_compile_definitions(${target}_host PRIVATE KARYON_HOST_KERNELS)
    if(KARYON_HAS_WHOLE_MOVES)
      target_compile_options(${target}_host PRIVATE ${whole_moves})
    endif()
    list(APPEND objects $<TARGET_OBJECTS:${target}_host>)
  endif()

  karyon_add_library(${target} ${KARYON_LIBRARY_TYPE} ${plan} ${objects})
  if(KARYON_DEVICE)
    target_sources(${target} PRIVATE ${device})
    target_compile_definitions(${target} PRIVATE KARYON_DEVICE_KERNELS)
    if(NOT DEFINED CMAKE_UNITY_BUILD)  # optimising these takes long, so each gets a job of its own
      set_source_files_properties(${device} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endif()
  target_link_libraries(${target} PUBLIC ${given_USES})
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" major_and_minor ${KARYON_VERSION})
  set_target_properties(${target} PROPERTIES VERSION ${KARYON_VERSION} SOVERSION ${major_and_minor}
                        EXPORT_NAME ${name} OPTIMIZE_DEPENDENCIES ON)
  add_library(karyon::${name} ALIAS ${target})

  # The tests build a second form of the library from these.
  list(TRANSFORM plan PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(TRANSFORM device PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set_target_properties(${target} PROPERTIES KARYON_OBJECTS "${objects}" KARYON_GPU_SOURCES "${plan};${device}")
endfunction()

karyon_add_component(core SOURCES backend/*.cpp backend/host/*.cpp core/*.cpp mpi/*.cpp)
target_compile_definitions(karyon_core_host PRIVATE KARYON_BUILD_TYPE="$<CONFIG>"
                           KARYON_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
karyon_add_component(math SOURCES math/*.cpp math/*/*.cpp USES karyon_core)

add_library(karyon INTERFACE)
add_library(karyon::karyon ALIAS karyon)
foreach(family IN LISTS KARYON_FAMILIES)
  karyon_add_component(${family} SOURCES ${family}/*.cpp ${family}/*/*.cpp mpi/${family}/*.cpp USES karyon_core)
  target_link_libraries(karyon INTERFACE karyon_${family})
endforeach()
target_link_libraries(karyon_polynomial PRIVATE karyon_math)
target_link_libraries(karyon_volterra PRIVATE karyon_cholesky)
target_link_libraries(karyon_conv2d_common PRIVATE ${KARYON_KOKKOS_KERNELS})
target_link_libraries(karyon_conv2d PRIVATE ${KARYON_KOKKOS_KERNELS})
