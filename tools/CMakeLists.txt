add_executable(clkit-info info.cpp)
clkit_target_defaults(clkit-info)
target_link_libraries(clkit-info PRIVATE clkit::cl)

# With a shared clkit, the installed tool must find it in any prefix.
file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(clkit-info PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
install(TARGETS clkit-info)
