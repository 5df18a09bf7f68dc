# Installs clkit, moves the prefix, then builds and runs an application that knows only that prefix.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${WORK}")
run("${CMAKE_COMMAND}" --install "${CLKIT_BUILD}" --prefix "${WORK}/installed" OUTPUT_QUIET)
file(RENAME "${WORK}/installed" "${WORK}/moved prefix")

# The source and build trees still exist here, so a path into them would go unnoticed.
cmake_path(SET source_tree NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../")
file(GLOB_RECURSE package_files "${WORK}/moved prefix/*.cmake")
foreach(package_file IN LISTS package_files)
  file(READ "${package_file}" content)
  string(FIND "${content}" "${source_tree}" in_source)
  string(FIND "${content}" "${CLKIT_BUILD}" in_build)
  if(in_source GREATER -1 OR in_build GREATER -1)
    message(FATAL_ERROR "${package_file} refers to clkit's source or build tree")
  endif()
endforeach()

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/application" -B "${WORK}/build" -G "${GENERATOR}"
  "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${WORK}/moved prefix" --log-level=WARNING)
run("${CMAKE_COMMAND}" --build "${WORK}/build")
run("${WORK}/build/with_buffers")
run("${WORK}/build/with_tensors")
