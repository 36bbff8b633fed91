# How this project's targets are compiled.

function(karyon_set_language target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ${KARYON_LANGUAGE})
  set_target_properties(${target} PROPERTIES ${KARYON_LANGUAGE}_STANDARD 20)
  string(TOLOWER ${KARYON_LANGUAGE}_std_20 feature)
  if(feature IN_LIST CMAKE_${KARYON_LANGUAGE}_COMPILE_FEATURES)
    target_compile_features(${target} INTERFACE ${feature})
  endif()
  # The flags that name the CPU decide the width of the host vectors.
  separate_arguments(cpu_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  list(FILTER cpu_flags INCLUDE REGEX "^-m")
  target_compile_options(${target} PRIVATE ${cpu_flags})
endfunction()

# karyon_use_kokkos_language(target): for a Kokkos that takes CUDA or HIP as a CMake language.
function(karyon_use_kokkos_language target)
  if(NOT KARYON_LANGUAGE STREQUAL "CXX")  # once the target has all its sources
    cmake_language(EVAL CODE "cmake_language(DEFER CALL karyon_set_language ${target})")
  endif()
endfunction()

# karyon_configure(target): the options that every target of this project is compiled with.
function(karyon_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_definitions(${target} PRIVATE $<$<CONFIG:Debug>:KARYON_CHECK_BOUNDS>)
  karyon_use_kokkos_language(${target})
  if(NOT DEFINED CMAKE_UNITY_BUILD)  # most files take less time to compile than Kokkos' headers do
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
    return()
  endif()
  # Exact edges, NaN handling and the FFT's error bound all rest on IEEE arithmetic.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=fast -Wall -Wextra -Wshadow)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # In a unity build, GCC takes each source file for a header.
    target_compile_options(${target} PRIVATE $<$<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>:-Wno-subobject-linkage>)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)  # it warns of its own AVX-512 and string headers
      target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-restrict)
    endif()
  else()
    # Loops that are unrolled for constant sizes also serve sizes known only at run time.
    target_compile_options(${target} PRIVATE -Wno-pass-failed)
  endif()
  if(KARYON_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE
      $<IF:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,--Werror=all-warnings$<SEMICOLON>-Xcompiler=-Werror,-Werror>)
  endif()
endfunction()

# karyon_hide_from_device(variable): replaces a list of sources that launch no kernel themselves with
# files that nvcc's device pass finds empty. That pass crashes on some code over 64-byte vectors.
function(karyon_hide_from_device variable)
  if(NOT KARYON_NVCC)
    return()
  endif()
  foreach(source IN LISTS ${variable})
    set(hidden ${CMAKE_CURRENT_BINARY_DIR}/host_only/${source})
    file(CONFIGURE OUTPUT ${hidden}
         CONTENT "#ifndef __CUDA_ARCH__\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n#endif\n")
    list(APPEND all_hidden ${hidden})
  endforeach()
  set(${variable} ${all_hidden} PARENT_SCOPE)
endfunction()
