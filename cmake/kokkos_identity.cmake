# karyon_identify_kokkos(header settings): finds the configuration header of Kokkos::kokkoscore,
# installed or not, and lists its version, back ends, architectures and options. Code that was
# compiled with other settings disagrees with it on types, symbols or the GPU.
function(karyon_identify_kokkos header_variable settings_variable)
  get_target_property(folders Kokkos::kokkoscore INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM folders REPLACE "^\\$<BUILD_INTERFACE:|>$" "")
  set(${header_variable} "no KokkosCore_config.h" PARENT_SCOPE)
  set(${settings_variable} "" PARENT_SCOPE)
  foreach(folder IN LISTS folders)
    if(EXISTS ${folder}/KokkosCore_config.h)
      file(STRINGS ${folder}/KokkosCore_config.h settings REGEX "^#define KOKKOS_(VERSION |ENABLE_|ARCH_)")
      list(TRANSFORM settings REPLACE "^#define KOKKOS_(ENABLE_)?| *//.*" "")
      set(${header_variable} ${folder}/KokkosCore_config.h PARENT_SCOPE)
      set(${settings_variable} "${settings}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# karyon_compare_kokkos(complaint header settings): sets `complaint` to a message if the Kokkos at hand
# is not the one of `header` and `settings`, and else to nothing.
function(karyon_compare_kokkos complaint built_header built_settings)
  karyon_identify_kokkos(found_header found_settings)
  set(${complaint} "" PARENT_SCOPE)
  if(found_settings STREQUAL built_settings)
    return()
  endif()
  list(JOIN built_settings ", " built)
  list(JOIN found_settings ", " found)
  set(${complaint} "Karyon was built with another Kokkos than this project has.
  Karyon's: ${built_header} (${built})
  This project's: ${found_header} (${found})
Point Kokkos_ROOT to the first in a new build folder, or build Karyon with the second." PARENT_SCOPE)
endfunction()
