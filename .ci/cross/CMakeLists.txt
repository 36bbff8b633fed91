# Compiles Karyon for a machine that is not here, and links nothing. Debian's Kokkos ships the headers
# of every back end, so a copy whose configuration names BACK_END (CUDA, HIP or SERIAL) stands in.
cmake_minimum_required(VERSION 3.31)
project(cross LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(kokkos ${PROJECT_BINARY_DIR}/kokkos)
file(COPY ${KOKKOS_HEADERS}/ DESTINATION ${kokkos}
     REGEX "/(KokkosCore_config.h|KokkosCore_Config_.*Backend.hpp|Config.hpp)$" EXCLUDE)

function(rewrite header old new)
  file(READ ${KOKKOS_HEADERS}/${header} text)
  string(REGEX REPLACE "${old}" "${new}" text "${text}")
  file(CONFIGURE OUTPUT ${kokkos}/${header} CONTENT "${text}" @ONLY)
endfunction()

set(defines_CUDA "#define KOKKOS_ARCH_AMPERE\n#define KOKKOS_ARCH_AMPERE86")
set(defines_HIP "#define KOKKOS_ARCH_AMD_GFX90A\n#define KOKKOS_ARCH_AMD_GPU \"gfx90a\"")
set(setup_CUDA "#include <setup/Kokkos_Setup_Cuda.hpp>")
set(setup_HIP "#include <setup/Kokkos_Setup_HIP.hpp>")
rewrite(KokkosCore_config.h "#define KOKKOS_ENABLE_OPENMP\n"
        "#define KOKKOS_ENABLE_SERIAL\n#define KOKKOS_ENABLE_${BACK_END}\n${defines_${BACK_END}}\n")
foreach(step IN ITEMS Declare Fwd)
  rewrite(KokkosCore_Config_${step}Backend.hpp "(#include <[^\n]*_)OPENMP.hpp>"
          "\\1SERIAL.hpp>\n\\1${BACK_END}.hpp>")
endforeach()
rewrite(KokkosCore_Config_SetupBackend.hpp "#endif" "${setup_${BACK_END}}\n#endif")
rewrite(desul/atomics/Config.hpp "/\\* #undef (DESUL_ATOMICS_ENABLE_${BACK_END}) \\*/" "#define \\1")

add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE ${kokkos})
set(Kokkos_ENABLE_${BACK_END} ON)
if(BACK_END STREQUAL "CUDA")
  set(Kokkos_COMPILE_LANGUAGE CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 86-real)
  enable_language(CUDA)
  # Little optimising and no unrolling, which take nearly all of nvcc's time.
  target_compile_options(Kokkos::kokkos INTERFACE --extended-lambda --Ofast-compile=max -DKARYON_UNROLL=)
elseif(BACK_END STREQUAL "HIP")
  target_compile_options(Kokkos::kokkos INTERFACE
    "SHELL:-x hip" --offload-arch=gfx90a -nogpulib -D__AMDGCN_WAVEFRONT_SIZE=64 --rocm-path=${ROCM}
    "SHELL:-isystem ${ROCM}/include" -fsyntax-only -Wno-unused-command-line-argument)
  list(APPEND CMAKE_CXX_COMPILE_OBJECT "\"${CMAKE_COMMAND}\" -E touch <OBJECT>")
endif()
foreach(language IN ITEMS CXX CUDA)
  set(CMAKE_${language}_LINK_EXECUTABLE "\"${CMAKE_COMMAND}\" -E touch <TARGET>")
  set(CMAKE_${language}_CREATE_STATIC_LIBRARY "\"${CMAKE_COMMAND}\" -E touch <TARGET>")
endforeach()

set(KARYON_BUILD_CHECK ON)
set(KARYON_WARNINGS_AS_ERRORS ON)
set(KARYON_ENABLE_KOKKOS_KERNELS OFF)
set(KARYON_ENABLE_MPI OFF)
add_subdirectory(../.. karyon)
add_custom_target(host_kernels)
foreach(family IN ITEMS histogram cholesky volterra conv2d polynomial)
  add_dependencies(host_kernels karyon_${family}_host)
endforeach()

add_executable(first_call ../../unit_tests/consumer/first_call.cpp)
target_link_libraries(first_call PRIVATE karyon::karyon)
if(BACK_END STREQUAL "CUDA")
  set_source_files_properties(../../unit_tests/consumer/first_call.cpp PROPERTIES LANGUAGE CUDA)
  target_compile_options(first_call PRIVATE --Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror)
else()
  target_compile_options(first_call PRIVATE -Wall -Wextra -Werror)
endif()
