# Builds wrong_types.cpp in BUILD_DIR, and compares the compiler's errors with its "expect" comments.
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
                        ${CMAKE_COMMAND} --build ${BUILD_DIR} --target karyon_wrong_types
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REPLACE ";" "," output "${output}")
string(REGEX MATCHALL " error: [^\n]*" errors "${output}")
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../wrong_types.cpp expectations REGEX "// expect: ")

list(LENGTH errors found)
list(LENGTH expectations expected)
if(NOT found EQUAL expected)
  message(FATAL_ERROR "${found} errors, not ${expected}:\n${output}")
endif()
foreach(expectation IN LISTS expectations)
  string(REGEX REPLACE ".*// expect: " "" words "${expectation}")
  if(NOT errors MATCHES "${words}")
    message(FATAL_ERROR "No error says '${words}':\n${output}")
  endif()
endforeach()
