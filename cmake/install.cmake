include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/dimscope)
install(TARGETS dimscope EXPORT dimscope-targets)
install(DIRECTORY include/dimscope DESTINATION include)
install(EXPORT dimscope-targets NAMESPACE dimscope:: DESTINATION ${package_dir})
configure_file(cmake/dimscope-config.cmake.in dimscope-config.cmake @ONLY)
write_basic_package_version_file(dimscope-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/dimscope-config.cmake ${PROJECT_BINARY_DIR}/dimscope-config-version.cmake
        DESTINATION ${package_dir})
