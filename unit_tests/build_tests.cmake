# The tests that run a compiler: what must not compile, what must, and Karyon inside another project.
set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/scripts)

add_library(karyon_wrong_types OBJECT EXCLUDE_FROM_ALL wrong_types.cpp)
target_link_libraries(karyon_wrong_types PRIVATE karyon_test_settings)
target_compile_features(karyon_wrong_types PRIVATE cxx_std_20)
set_target_properties(karyon_wrong_types PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME WrongTypes.GiveOneSentenceEach
         COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -P ${scripts}/wrong_types.cmake)

add_test(NAME Layers.OnlyLookDown COMMAND ${CMAKE_COMMAND} "-DFAMILIES=${KARYON_FAMILIES}" -P ${scripts}/layers.cmake)

include(manual.cmake)

# A GPU's Kokkos needs its own compiler.
if(NOT KARYON_DEVICE)
  set(includes "$<FILTER:$<TARGET_PROPERTY:karyon_manual,INCLUDE_DIRECTORIES>,EXCLUDE,^(/usr/include|${PROJECT_SOURCE_DIR}/(src|include))$>")
  file(GENERATE OUTPUT header_options CONTENT
       "-isystem \"$<JOIN:${includes},\" -isystem \">\" -DOMPI_SKIP_MPICXX $<$<BOOL:${Kokkos_ENABLE_OPENMP}>:-fopenmp>")
  find_program(KARYON_GCC g++)
  find_program(KARYON_CLANG NAMES clang++ clang++-14)
  foreach(compiler IN ITEMS GCC CLANG)
    if(KARYON_${compiler})
      add_test(NAME Headers.CompileAlone/${compiler}
               COMMAND ${CMAKE_COMMAND} -DCOMPILER=${KARYON_${compiler}} -DWITH_MPI=${KARYON_MPI}
                       -DWITH_JSON=$<TARGET_EXISTS:nlohmann_json::nlohmann_json>
                       -DOPTIONS=${CMAKE_CURRENT_BINARY_DIR}/header_options -P ${scripts}/headers.cmake)
    endif()
  endforeach()
endif()

if(KARYON_INSTALL AND KARYON_BUILD_CHECK)
  add_test(NAME Install.KaryonCheckStartsFromAnotherPrefix
           COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -P ${scripts}/installed_check.cmake)
  add_test(NAME Install.AnotherKokkosIsRefused
           COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/other_kokkos -B ${PROJECT_BINARY_DIR}/other_kokkos
                   -Dkaryon_ROOT=${PROJECT_BINARY_DIR}/installed-check/second)
  set_tests_properties(Install.KaryonCheckStartsFromAnotherPrefix PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties(Install.AnotherKokkosIsRefused PROPERTIES FIXTURES_REQUIRED installed)
endif()

# These build the library again, unoptimised and in few files, which is quickest. The user's
# flags have fast-math, which must neither reach the library nor harm the user's own kernels.
set(settings "set(CMAKE_UNITY_BUILD ON CACHE BOOL \"\")\nset(CMAKE_UNITY_BUILD_BATCH_SIZE 40 CACHE STRING \"\")\n")
foreach(name IN ITEMS CMAKE_CXX_COMPILER CMAKE_EXE_LINKER_FLAGS CMAKE_PREFIX_PATH Kokkos_DIR
                      KARYON_ENABLE_KOKKOS_KERNELS)
  string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
endforeach()
string(APPEND settings "set(CMAKE_CXX_FLAGS [[${CMAKE_CXX_FLAGS} -ffast-math]] CACHE STRING \"\")\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/embedding_settings.cmake "${settings}")
foreach(way IN ITEMS package_and_archive subdirectory fetch_content)
  add_test(NAME Embedding.StaticAndShared/${way}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DWORK=${PROJECT_BINARY_DIR}/embedding/${way}
                   -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/embedding_settings.cmake -P ${scripts}/embedding.cmake)
  set_tests_properties(Embedding.StaticAndShared/${way} PROPERTIES COST 100 TIMEOUT 7200 RESOURCE_LOCK compiler)
endforeach()
add_test(NAME Embedding.StaysStaticBesideAStaticKokkos
         COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/static_kokkos
                 -B ${PROJECT_BINARY_DIR}/embedding/static_kokkos -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
