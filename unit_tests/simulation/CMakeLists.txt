# The library with its GPU kernels on simulated teams, so that they are tested without a GPU.
set(sources simulated_team.cpp)
foreach(component IN LISTS KARYON_FAMILIES ITEMS core math)
  get_target_property(objects karyon_${component} KARYON_OBJECTS)
  get_target_property(gpu_sources karyon_${component} KARYON_GPU_SOURCES)
  list(APPEND sources ${objects} ${gpu_sources})
endforeach()
list(FILTER sources EXCLUDE REGEX "on_device.cpp$")

karyon_add_library(karyon_simulated STATIC ${sources})
target_include_directories(karyon_simulated BEFORE PRIVATE .)
target_link_libraries(karyon_simulated PRIVATE ${KARYON_KOKKOS_KERNELS})
# Little unrolling, inlining and optimising make it several times quicker to compile.
target_compile_definitions(karyon_simulated PRIVATE KARYON_DEVICE_KERNELS KARYON_UNROLL=
                           KOKKOS_IMPL_FORCEINLINE_FUNCTION=inline)
target_compile_options(karyon_simulated PRIVATE $<$<CONFIG:Release>:-O1>
                       $<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions-called-once>)
