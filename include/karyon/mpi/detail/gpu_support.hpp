// Whether MPI can be given a GPU's memory. One that cannot crashes on it, so any doubt means no.
#pragma once

#include <mpi.h>
#include <Kokkos_Macros.hpp>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstdlib>
#include <string_view>

namespace karyon::detail {

/// What the running MPI says of this build's kind of GPU, where its word can be trusted.
inline bool mpi_reports_gpu_support() {
  int supported = 0;
  // Before release 5, Open MPI says how it was built, and not what its transports can do.
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
  supported = MPIX_Query_cuda_support();
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT)
  supported = MPIX_Query_rocm_support();
#endif
  // Before release 4, MPICH's query may abort.
#elif defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000300
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  if (MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) != MPI_SUCCESS) return false;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  if (MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &supported) != MPI_SUCCESS) return false;
#endif
#endif
  return supported == 1;
}

/// `library` is what MPI_Get_library_version gives.
inline bool is_gpu_aware(std::string_view library, bool reports_support) {
  if (const char* const setting = std::getenv("KARYON_GPU_AWARE_MPI"))
    return std::string_view(setting) == "1";
  if (library.find("CRAY MPICH") == std::string_view::npos) return reports_support;
  // This is what turns GPU support on in Cray's MPI. Other MPIs ignore it.
  const char* const setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return setting != nullptr && std::string_view(setting) == "1";
}

inline bool mpi_is_gpu_aware() {
  char library[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(library, &length);
  return is_gpu_aware(library, mpi_reports_gpu_support());
}

}  // namespace karyon::detail
