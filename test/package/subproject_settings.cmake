# What add_subdirectory does to an application's build, and what it says of missing packages. Nothing is compiled.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

start_afresh()
copy_clkit("${WORK}/application/external/clkit")
unset(ENV{CXXFLAGS})
unset(ENV{CMAKE_BUILD_TYPE})

# Sets `library` and `application` to their compile commands, and `others` to all the rest.
macro(read_commands)
  configure("${WORK}/application" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DBUILD_TESTING=ON
    -DCMAKE_CXX_SCAN_FOR_MODULES=OFF ${ARGN})
  file(STRINGS "${WORK}/build/compile_commands.json" others REGEX "\"command\":")
  string(REPLACE "${WORK}" "" others "${others}")
  set(library "${others}")
  set(application "${others}")
  list(FILTER library INCLUDE REGEX "/clkit(_cl)?\\.dir/")
  list(FILTER application INCLUDE REGEX "/with_[a-z]+\\.dir/")
  list(REMOVE_ITEM others ${library} ${application})
endmacro()

read_commands()
expect("${others}" "^$")
expect("${library}" " -O2 ")
expect_no("${library}" " -Werror")
expect("${application}" "-isystem [^ ]*external/clkit/include")
expect_no("${application}" " -[DOWf][^ ]*|clkit/src")
file(STRINGS "${WORK}/build/CMakeCache.txt" cache REGEX "^(CMAKE_BUILD_TYPE|CPACK)")
expect("${cache}" "^CMAKE_BUILD_TYPE:STRING=$")
install_from("${WORK}/build")
file(GLOB_RECURSE installed "${WORK}/installed/*")
expect("${installed}" "^$")

read_commands(-DCMAKE_BUILD_TYPE=Debug)
expect_no("${library}" " -O")

read_commands(-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON -DCLKIT_INSTALL=ON
  "-DCMAKE_PROJECT_application_INCLUDE=${CMAKE_CURRENT_LIST_DIR}/own_dependencies.cmake")
expect("${library}" "own_headers")

execute_process(COMMAND "${CMAKE_COMMAND}" "${WORK}/build" -UCMAKE_PROJECT_application_INCLUDE
  ERROR_VARIABLE errors OUTPUT_QUIET)
expect("${errors}" "To build clkit, install.*nlohmann-json3-dev")
expect_no("${errors}" "ocl-icd")
