include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/karyon)
set(libraries core math ${KARYON_FAMILIES})
list(TRANSFORM libraries PREPEND karyon_)
set_property(TARGET ${libraries} APPEND PROPERTY INSTALL_RPATH $ORIGIN)  # where they find each other
install(TARGETS karyon ${libraries} EXPORT karyon-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/karyon TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT karyon-targets NAMESPACE karyon:: DESTINATION ${package_dir})

include(${CMAKE_CURRENT_LIST_DIR}/kokkos_identity.cmake)
karyon_identify_kokkos(kokkos_header kokkos_settings)
configure_package_config_file(cmake/karyon-config.cmake.in karyon-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(karyon-config-version.cmake VERSION ${KARYON_VERSION}
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/kokkos_identity.cmake ${PROJECT_BINARY_DIR}/karyon-config.cmake
              ${PROJECT_BINARY_DIR}/karyon-config-version.cmake DESTINATION ${package_dir})

function(karyon_install_program target)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  # That leaves out a Kokkos inside the project's folders, which is where the scripts unpack one.
  if(Kokkos_DIR AND TARGET Kokkos::kokkoscore)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:Kokkos::kokkoscore>)
  endif()
  install(TARGETS ${target})
endfunction()

if(KARYON_BUILD_CHECK)
  karyon_install_program(karyon-check)
endif()
if(KARYON_BUILD_PERF_TESTS)
  karyon_install_program(karyon-perf)
  install(FILES perf_tests/volterra/peers/cupy_volterra.py DESTINATION ${CMAKE_INSTALL_DATADIR}/karyon)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
