# karyon_configure(target): the options that every target of this project is compiled with.
function(karyon_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
    return()
  endif()
  # Exact edges, NaN handling and the FFT's error bound all rest on IEEE arithmetic.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=fast -Wall -Wextra -Wshadow)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # In a unity build, GCC takes each source file for a header.
    target_compile_options(${target} PRIVATE $<$<BOOL:${CMAKE_UNITY_BUILD}>:-Wno-subobject-linkage>)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)  # it warns of its own AVX-512 and string headers
      target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-restrict)
    endif()
  else()
    # Loops that are unrolled for constant sizes also serve sizes known only at run time.
    target_compile_options(${target} PRIVATE -Wno-pass-failed)
  endif()
  if(KARYON_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()
