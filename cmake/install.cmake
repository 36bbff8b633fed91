include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/karyon)
install(TARGETS karyon EXPORT karyon-targets)
install(DIRECTORY include/karyon TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT karyon-targets NAMESPACE karyon:: DESTINATION ${package_dir})

configure_package_config_file(cmake/karyon-config.cmake.in karyon-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(karyon-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/karyon-config.cmake
              ${PROJECT_BINARY_DIR}/karyon-config-version.cmake DESTINATION ${package_dir})

if(KARYON_BUILD_CHECK)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET karyon-check APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  set_property(TARGET karyon-check PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  # That leaves out a Kokkos inside the project's folders, which is where the scripts unpack one.
  if(Kokkos_DIR AND TARGET Kokkos::kokkoscore)
    set_property(TARGET karyon-check APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:Kokkos::kokkoscore>)
  endif()
  install(TARGETS karyon-check)
endif()
