# The tests of UHI files: in C++, beside the Python packages, and in the example that restarts.
if(NOT TARGET nlohmann_json::nlohmann_json)
  message(STATUS "Karyon: nlohmann_json was not found, so the tests of UHI files are left out")
  return()
endif()

target_sources(karyon-tests PRIVATE uhi/uhi_test.cpp)
target_compile_definitions(karyon-tests PRIVATE KARYON_TESTS_UHI_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/uhi/samples")
target_link_libraries(karyon-tests PRIVATE nlohmann_json::nlohmann_json)

if(Python3_FOUND)
  add_executable(karyon-uhi-refill uhi/refill.cpp)
  karyon_configure(karyon-uhi-refill)
  target_link_libraries(karyon-uhi-refill PRIVATE karyon_test_settings karyon::histogram nlohmann_json::nlohmann_json)
  add_test(NAME Uhi.AgreesWithPython
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/uhi/python_test.py $<TARGET_FILE:karyon-uhi-refill>)
  set_tests_properties(Uhi.AgreesWithPython PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(KARYON_MPI)
  add_test(NAME Mpi.RestartExample
           COMMAND ${CMAKE_COMMAND} "-DLAUNCH=${MPIEXEC_EXECUTABLE};${MPIEXEC_PREFLAGS};${MPIEXEC_NUMPROC_FLAG}"
                   -DPROGRAM=$<TARGET_FILE:karyon-example-restart> -DWORK=${PROJECT_BINARY_DIR}/restart
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/scripts/restart.cmake)
  set_tests_properties(Mpi.RestartExample PROPERTIES TIMEOUT 300 RESOURCE_LOCK launcher ENVIRONMENT "${launch_settings}")
endif()
