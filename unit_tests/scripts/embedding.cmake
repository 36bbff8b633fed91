# Builds and runs the project in ../consumer against a static and then a shared Karyon, in one WAY.
# SETTINGS is a cache file with this build's compiler and Kokkos. All happens under WORK, where every
# way has the library in sources and build/karyon, so that a compiler cache can serve all three.
cmake_minimum_required(VERSION 3.22)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
file(REMOVE_RECURSE ${WORK})

function(step)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build source folder)
  step(${CMAKE_COMMAND} -S ${source} -B ${folder} -C ${SETTINGS} --no-warn-unused-cli ${ARGN})
  step(${CMAKE_COMMAND} --build ${folder} --parallel 2)
endfunction()

function(consume folder kind)
  build(${root}/unit_tests/consumer ${folder} -DEXPECTED_TYPE=${kind}_LIBRARY ${ARGN})
  step(${WORK}/${folder}/first_call)
endfunction()

file(COPY ${root}/CMakeLists.txt ${root}/LICENSE ${root}/cmake ${root}/include ${root}/src
     DESTINATION ${WORK}/sources)
set(shared_if_STATIC -DBUILD_SHARED_LIBS=OFF)
set(shared_if_SHARED -DBUILD_SHARED_LIBS=ON)

if(WAY STREQUAL "subdirectory")  # for one family
  foreach(kind IN ITEMS STATIC SHARED)
    consume(build ${kind} -DKARYON_SOURCES=${WORK}/sources -DLIBRARY=karyon::histogram ${shared_if_${kind}})
  endforeach()
  file(GLOB_RECURSE others RELATIVE ${WORK} ${WORK}/build/karyon/*.o)
  list(FILTER others EXCLUDE REGEX "karyon_(core|histogram)")
  if(others)
    message(FATAL_ERROR "A project that links only karyon::histogram compiled ${others}.")
  endif()

elseif(WAY STREQUAL "fetch_content")
  file(RENAME ${WORK}/sources ${WORK}/repository)
  set(git git -C repository -c user.name=test -c user.email=test -c commit.gpgsign=false)
  step(${git} init --quiet --initial-branch=main)
  step(${git} add .)
  step(${git} commit --quiet --no-verify --message=Karyon)
  foreach(kind IN ITEMS STATIC SHARED)
    consume(build ${kind} -DKARYON_REPOSITORY=file://${WORK}/repository -DKARYON_SOURCES=${WORK}/sources
            ${shared_if_${kind}})
  endforeach()

else()
  foreach(kind IN ITEMS STATIC SHARED)
    build(sources build/karyon -DKARYON_BUILD_CHECK=OFF ${shared_if_${kind}})
    step(${CMAKE_COMMAND} --install build/karyon --prefix ${WORK}/installed)
    file(RENAME ${WORK}/installed ${WORK}/moved-${kind})
    step(${CMAKE_CPACK_COMMAND} --config build/karyon/CPackConfig.cmake -B archive-${kind})
  endforeach()
  file(REMOVE_RECURSE ${WORK}/sources ${WORK}/build)
  foreach(kind IN ITEMS STATIC SHARED)
    file(GLOB archive ${WORK}/archive-${kind}/karyon-*.tar.gz)
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked-${kind})
    file(REMOVE_RECURSE ${WORK}/archive-${kind})
    file(GLOB unpacked ${WORK}/unpacked-${kind}/karyon-*)
    foreach(prefix IN ITEMS ${WORK}/moved-${kind} ${unpacked})
      consume(build ${kind} -Ukaryon_DIR -Dkaryon_ROOT=${prefix})
      file(REMOVE_RECURSE ${prefix})
    endforeach()
  endforeach()
endif()
file(REMOVE_RECURSE ${WORK})
