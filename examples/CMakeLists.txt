add_library(karyon_npy STATIC support/npy.cpp)
karyon_configure(karyon_npy)
target_include_directories(karyon_npy PUBLIC support)

function(karyon_add_example name)
  add_executable(karyon-example-${name} ${name}.cpp)
  karyon_configure(karyon-example-${name})
  target_link_libraries(karyon-example-${name} PRIVATE karyon::karyon karyon_npy ${ARGN})
  if(NOT KARYON_BUILD_EXAMPLES AND NOT KARYON_DEVICE)  # only the tests run them, on small inputs
    target_compile_options(karyon-example-${name} PRIVATE $<$<CONFIG:Release>:-Og>)
  endif()
endfunction()

foreach(name IN ITEMS histogram cholesky kalman volterra amplifier conv2d polynomial tfhe)
  karyon_add_example(${name})
endforeach()
if(KARYON_MPI)
  karyon_add_example(cluster MPI::MPI_CXX)
endif()
