# The tests that mpirun starts.
if(NOT KARYON_MPI)
  message(STATUS "Karyon: MPI is not used, so the tests across ranks are left out")
  return()
endif()

add_executable(karyon-tests-mpi mpi/mpi_test.cpp support/arrays.cpp)
karyon_configure(karyon-tests-mpi)
target_link_libraries(karyon-tests-mpi PRIVATE karyon_test_settings karyon::karyon MPI::MPI_CXX)

# Open MPI must be told to start more ranks than cores, and to run in a container, as root.
set(launch_settings OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)

function(karyon_add_mpi_test name ranks program)
  add_test(NAME Mpi.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                    $<TARGET_FILE:${program}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  set_tests_properties(Mpi.${name} PROPERTIES TIMEOUT 300 RESOURCE_LOCK launcher ENVIRONMENT "${launch_settings}")
endfunction()

foreach(ranks RANGE 1 4)
  karyon_add_mpi_test(Ranks/${ranks} ${ranks} karyon-tests-mpi --gtest_brief=1)
endforeach()
karyon_add_mpi_test(Example 3 karyon-example-cluster)
set_tests_properties(Mpi.Example PROPERTIES PASS_REGULAR_EXPRESSION
                     "100000 of 100000 matrices inverted\n100000 log-determinants from 0 to 1.09861: 33334 0 33333 33333\n")
karyon_add_mpi_test(Check 2 karyon-check --only polynomial --json)
set_tests_properties(Mpi.Check PROPERTIES PASS_REGULAR_EXPRESSION
                     "\"max_seconds\".*\"ranks\": 2,\n  \"wrong_on\": {},.*\"right\": 17,\n  \"wrong\": 0")
