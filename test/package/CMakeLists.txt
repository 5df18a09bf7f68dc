# An application outside the tree gets clkit by each route of docs/install.md.

# add_package_test(<name> <script> <compiler> <list of -Dname=value> [SOAK])
function(add_package_test name script compiler settings)
  clkit_add_run(package_${name} ${ARGN} COMMAND "${CMAKE_COMMAND}" ${settings} "-DSOURCE=${PROJECT_SOURCE_DIR}"
    "-DBUILD=${PROJECT_BINARY_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}" "-DCOMPILER=${compiler}"
    "-DGENERATOR=${CMAKE_GENERATOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake")
  set_property(TEST package_${name} APPEND PROPERTY LABELS package)
endfunction()

set(own "${CMAKE_CXX_COMPILER}")
add_package_test(installed installed "${own}" "")
add_package_test(subproject_settings subproject_settings "${own}" "")
add_package_test(subdirectory_static subproject "${own}" "-DROUTE=add_subdirectory;-DSHARED=OFF" SOAK)
add_package_test(fetched_shared subproject "${own}" "-DROUTE=FetchContent;-DSHARED=ON" SOAK)

find_program(CLKIT_CLANG clang++-22 DOC "The second compiler that the library is built with")
if(CLKIT_CLANG)
  # One build serves the most that differs from the main one: compiler, linkage and route. It starts first.
  add_package_test(fetched_shared_clang subproject "${CLKIT_CLANG}" "-DROUTE=FetchContent;-DSHARED=ON")
  set_tests_properties(package_fetched_shared_clang PROPERTIES COST 100)
  add_package_test(subdirectory_static_clang subproject "${CLKIT_CLANG}" "-DROUTE=add_subdirectory;-DSHARED=OFF" SOAK)
else()
  message(WARNING "clang++-22 was not found, so the builds with it are left out")
endif()

find_program(CLKIT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(CLKIT_DPKG_SHLIBDEPS)
  add_package_test(debian debian "${own}" "")
  # Both write the build folder's list of installed files.
  set_tests_properties(package_debian package_installed PROPERTIES RESOURCE_LOCK install_manifest)
  add_package_test(shared_debian shared_debian "${own}" "" SOAK)
else()
  message(WARNING "dpkg-shlibdeps was not found, so the tests of the Debian package are left out")
endif()
