# Installs BUILD_DIR, moves what was installed, and starts karyon-check from there.
set(work ${BUILD_DIR}/installed-check)
file(REMOVE_RECURSE ${work})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${work}/first
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${work}/first ${work}/second)
execute_process(COMMAND ${work}/second/bin/karyon-check --help COMMAND_ERROR_IS_FATAL ANY)
