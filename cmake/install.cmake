# The onboard library with its CMake package and pkg-config file: `--component onboard`.
include(CMakePackageConfigHelpers)

set(onboard pilot guard marine nn files core)  # In link order.
foreach(name IN LISTS onboard)
  install(TARGETS truekeel_${name} EXPORT truekeel COMPONENT onboard)
  install(DIRECTORY src/truekeel/${name} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truekeel
          COMPONENT onboard FILES_MATCHING PATTERN *.hpp)
  string(APPEND link_flags " -ltruekeel_${name}")
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/truekeel)
install(EXPORT truekeel NAMESPACE truekeel:: FILE truekeelTargets.cmake
        DESTINATION ${package_folder} COMPONENT onboard)
write_basic_package_version_file(truekeelConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/truekeelConfig.cmake.in truekeelConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/truekeelConfig.cmake
              ${PROJECT_BINARY_DIR}/truekeelConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT onboard)

# Relative to the file itself, so that the installed tree may be moved.
file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/truekeel.pc.in truekeel.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/truekeel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT onboard)
