add_library(karyon_npy STATIC support/npy.cpp)
karyon_configure(karyon_npy)
target_include_directories(karyon_npy PUBLIC support)

foreach(family IN ITEMS histogram cholesky volterra conv2d polynomial)
  add_executable(karyon-example-${family} ${family}.cpp)
  karyon_configure(karyon-example-${family})
  target_link_libraries(karyon-example-${family} PRIVATE karyon::karyon karyon_npy)
endforeach()
