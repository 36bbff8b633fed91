# Finds Kokkos, Kokkos Kernels and MPI, unless the enclosing project has brought them already.

if(NOT TARGET Kokkos::kokkos)
  # Asking find_package for 4.5 would turn 5.x down.
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION VERSION_LESS 4.5)
    message(FATAL_ERROR "Karyon needs Kokkos 4.5 or later; ${Kokkos_DIR} holds ${Kokkos_VERSION}.")
  endif()
  message(STATUS "Karyon: Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES})")
endif()

foreach(back_end IN ITEMS HPX OPENACC OPENMPTARGET)
  if(Kokkos_ENABLE_${back_end})
    message(FATAL_ERROR "Karyon does not support the ${back_end} back end of Kokkos.")
  endif()
endforeach()

# A shared Karyon would hold its own copy of a static Kokkos, and a program with two crashes at exit.
set(KARYON_LIBRARY_TYPE "")
if(BUILD_SHARED_LIBS AND TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
  if(kokkos_type STREQUAL "STATIC_LIBRARY")
    message(WARNING "Karyon is built as a static library, because Kokkos is one. "
                    "For a shared Karyon, build Kokkos with BUILD_SHARED_LIBS too.")
    set(KARYON_LIBRARY_TYPE STATIC)
  endif()
endif()

# KARYON_DEVICE: whether Kokkos has a GPU back end. KARYON_KOKKOS_KERNELS: that package's target, if any.
set(KARYON_DEVICE OFF)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL OR TARGET Kokkos::CUDA)
  set(KARYON_DEVICE ON)
endif()

# KARYON_LANGUAGE: the CMake language that Kokkos is compiled as. KARYON_NVCC: whether nvcc does that.
set(KARYON_LANGUAGE CXX)
foreach(language IN ITEMS CUDA HIP)
  if(Kokkos_COMPILE_LANGUAGE STREQUAL language OR
     (Kokkos_ENABLE_${language} AND Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE))
    set(KARYON_LANGUAGE ${language})
    if(Kokkos_${language}_ARCHITECTURES)
      set(CMAKE_${language}_ARCHITECTURES ${Kokkos_${language}_ARCHITECTURES})
    endif()
    set(CMAKE_${language}_EXTENSIONS OFF)
    enable_language(${language})
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # which CMake knows only from 3.25.2
  endif()
endforeach()
# Its wrapper passes for the host compiler, which is then GCC unless Kokkos says otherwise.
set(KARYON_NVCC OFF)
if(Kokkos_ENABLE_CUDA AND (Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA" OR
                           CMAKE_${KARYON_LANGUAGE}_COMPILER_ID MATCHES "GNU|NVIDIA"))
  set(KARYON_NVCC ON)
endif()

set(KARYON_KOKKOS_KERNELS "")
if(KARYON_ENABLE_KOKKOS_KERNELS)
  if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
    if(KARYON_ENABLE_KOKKOS_KERNELS STREQUAL "AUTO")
      # An installed Kokkos Kernels would bring a second Kokkos beside one that is built from source.
      get_target_property(kokkos_is_installed Kokkos::kokkos IMPORTED)
      if(kokkos_is_installed)
        find_package(KokkosKernels QUIET)
      endif()
    else()
      find_package(KokkosKernels REQUIRED)
    endif()
  endif()
  if(TARGET Kokkos::kokkoskernels)
    set(KARYON_KOKKOS_KERNELS Kokkos::kokkoskernels)
  elseif(TARGET KokkosKernels::all_libs)  # as Trilinos installs it
    set(KARYON_KOKKOS_KERNELS KokkosKernels::all_libs)
  endif()
endif()

# Only programs link MPI. The library takes that of its caller, through <karyon/mpi.hpp>.
set(KARYON_MPI OFF)
if(KARYON_ENABLE_MPI AND
   (KARYON_BUILD_CHECK OR KARYON_BUILD_EXAMPLES OR KARYON_BUILD_TESTS OR KARYON_BUILD_PERF_TESTS))
  if(PROJECT_IS_TOP_LEVEL)
    set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings, which MPI 3 removed")
  endif()
  if(KARYON_ENABLE_MPI STREQUAL "AUTO")
    find_package(MPI QUIET COMPONENTS CXX)
  else()
    find_package(MPI REQUIRED COMPONENTS CXX)
  endif()
  set(KARYON_MPI ${MPI_CXX_FOUND})
endif()

# The same goes for nlohmann_json and <karyon/uhi.hpp>.
if((KARYON_BUILD_EXAMPLES OR KARYON_BUILD_TESTS) AND NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 QUIET)
endif()
