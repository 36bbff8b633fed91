# Links programs against the newer C and C++ runtime that scripts/debian-kokkos unpacks beside
# Debian's Kokkos, for systems whose own glibc is too old for it. Nothing else needs this file.
#
#   cmake --toolchain cmake/debian-toolchain.cmake -DKARYON_DEBIAN_RUNTIME=<folder> ...

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES KARYON_DEBIAN_RUNTIME)
file(GLOB runtime_loader "${KARYON_DEBIAN_RUNTIME}/usr/lib/*/ld-linux-*.so.*")
if(NOT runtime_loader)
  message(FATAL_ERROR "KARYON_DEBIAN_RUNTIME ('${KARYON_DEBIAN_RUNTIME}') holds no dynamic loader.")
endif()
list(GET runtime_loader -1 runtime_loader)
file(REAL_PATH "${runtime_loader}" runtime_loader)
get_filename_component(runtime_libraries "${runtime_loader}" DIRECTORY)

# An RPATH, unlike a RUNPATH, also serves the libraries that a program loads.
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "\"-Wl,--dynamic-linker=${runtime_loader}\" \"-Wl,-rpath,${runtime_libraries}\" \
-Wl,--disable-new-dtags -Wl,--allow-shlib-undefined")
