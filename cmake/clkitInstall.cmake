include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clkit")
install(TARGETS clkit_cl clkit EXPORT clkitTargets)
install(DIRECTORY include/clkit TYPE INCLUDE)
install(EXPORT clkitTargets NAMESPACE clkit:: DESTINATION "${package_folder}")
write_basic_package_version_file(clkitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  cmake/clkitConfig.cmake
  cmake/clkitEmbedKernels.cmake
  "${PROJECT_BINARY_DIR}/clkitConfigVersion.cmake"
  DESTINATION "${package_folder}")
