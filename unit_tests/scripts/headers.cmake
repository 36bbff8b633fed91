# Gives each public header alone to COMPILER, with the options in the file OPTIONS.
get_filename_component(include ${CMAKE_CURRENT_LIST_DIR}/../../include ABSOLUTE)
file(GLOB_RECURSE headers RELATIVE ${include} ${include}/*.hpp)
if(NOT WITH_MPI)
  list(FILTER headers EXCLUDE REGEX "mpi\\.hpp|communicator|gpu_support")
endif()
if(NOT WITH_JSON)
  list(FILTER headers EXCLUDE REGEX "/uhi")
endif()
foreach(header IN LISTS headers)
  execute_process(COMMAND ${CMAKE_COMMAND} -E echo "#include <${header}>"
                  COMMAND ${COMPILER} @${OPTIONS} -std=c++20 -Wall -Wextra -Wshadow -Werror
                          -I${include} -fsyntax-only -x c++ -
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(SEND_ERROR "${header} does not compile alone.")
  endif()
endforeach()
