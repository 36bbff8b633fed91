# Installs BUILD_DIR, then builds and runs the project in package/ against what was installed.
set(work ${BUILD_DIR}/package-test)
file(REMOVE_RECURSE ${work})
function(step)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

step(${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${work}/prefix)
if(WITH_CHECK)
  step(${work}/prefix/bin/karyon-check --help)
endif()
step(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/package -B ${work}/build
     -Dkaryon_ROOT=${work}/prefix -C ${BUILD_DIR}/unit_tests/package_settings.cmake)
step(${CMAKE_COMMAND} --build ${work}/build)
step(${work}/build/first_call)
