add_library(karyon_npy STATIC support/npy.cpp)
karyon_configure(karyon_npy)
target_include_directories(karyon_npy PUBLIC support)

foreach(name IN ITEMS histogram cholesky kalman volterra amplifier conv2d polynomial tfhe)
  add_executable(karyon-example-${name} ${name}.cpp)
  karyon_configure(karyon-example-${name})
  target_link_libraries(karyon-example-${name} PRIVATE karyon::karyon karyon_npy)
endforeach()
