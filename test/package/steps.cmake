# What the scripts in this folder are made of. They get SOURCE and WORK, two folders, and COMPILER and GENERATOR.
cmake_policy(VERSION 4.4)

# Runs a command, and sets `output` to what it printed.
function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    message("${output}${errors}")
    message(FATAL_ERROR "${ARGN} failed with ${status}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "'${pattern}' is missing from:\n${text}")
  endif()
endfunction()

function(expect_no text pattern)
  if(text MATCHES "${pattern}")
    message(FATAL_ERROR "'${CMAKE_MATCH_0}' should not be in:\n${text}")
  endif()
endfunction()

# Leaves nothing in WORK but the application's sources.
function(start_afresh)
  file(REMOVE_RECURSE "${WORK}")
  file(COPY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/application" DESTINATION "${WORK}")
endfunction()

function(copy_clkit folder)
  foreach(part CMakeLists.txt LICENSE cmake include kernels samples src test tools)
    file(COPY "${SOURCE}/${part}" DESTINATION "${folder}")
  endforeach()
endfunction()

# configure(<source folder> <argument>...), into WORK/build.
function(configure source)
  run("${CMAKE_COMMAND}" --fresh -S "${source}" -B "${WORK}/build" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
    ${ARGN})
endfunction()

function(build)
  run("${CMAKE_COMMAND}" --build "${WORK}/build")
endfunction()

function(check_programs folder)
  run("${folder}/with_buffers")
  expect("${output}" "buffers: 4 6")
  run("${folder}/with_tensors")
  expect("${output}" "tensors: .5, 10. 15")
endfunction()

function(use_find_package prefix)
  file(REMOVE_RECURSE "${WORK}/build")
  configure("${WORK}/application" -DROUTE=find_package "-DCMAKE_PREFIX_PATH=${prefix}")
  file(STRINGS "${WORK}/build/CMakeCache.txt" found REGEX "^clkit_DIR")
  cmake_path(GET prefix FILENAME prefix_name)
  expect("${found}" "/${prefix_name}/")
  build()
  check_programs("${WORK}/build")
endfunction()

# It follows use_find_package, for the header of the application's kernel.
function(use_pkg_config prefix)
  file(GLOB_RECURSE pc_file "${prefix}/clkit.pc")
  cmake_path(GET pc_file PARENT_PATH pc_folder)
  set(ENV{PKG_CONFIG_PATH} "${pc_folder}:$ENV{PKG_CONFIG_PATH}")
  set(programs with_buffers with_tensors)
  set(packages clkit-cl clkit)
  foreach(program package IN ZIP_LISTS programs packages)
    run(pkg-config --cflags --libs ${package})
    separate_arguments(flags UNIX_COMMAND "${output}")
    run("${COMPILER}" -std=c++23 -Wall -Wextra -Werror "${WORK}/application/${program}.cpp" -o "${WORK}/${program}"
      "-I${WORK}/build/with_buffers_kernels" ${flags} "-Wl,-rpath,${pc_folder}/..")
  endforeach()
  check_programs("${WORK}")
endfunction()

# Installs from a build folder into WORK/installed.
function(install_from folder)
  run("${CMAKE_COMMAND}" --install "${folder}" --prefix "${WORK}/installed")
endfunction()

function(move_and_use_installed)
  set(prefix "${WORK}/moved prefix")
  file(RENAME "${WORK}/installed" "${prefix}")
  run("${prefix}/bin/clkit-info")
  use_find_package("${prefix}")
  use_pkg_config("${prefix}")
endfunction()

# Makes the Debian package of a build folder, and uses its files without installing them on this system.
function(use_debian_package folder)
  run("${CMAKE_CPACK_COMMAND}" --config "${folder}/CPackConfig.cmake" -B "${WORK}/deb")
  file(GLOB package "${WORK}/deb/clkit_*.deb")
  run(dpkg-deb --field "${package}" Depends Recommends)
  expect("${output}" "Depends: ocl-icd-opencl-dev.*libc6.*libstdc..6.*Recommends: pocl-opencl-icd")
  expect_no("${output}" "json|boost|clkit")
  run(dpkg-deb --extract "${package}" "${WORK}/unpacked")
  run("${WORK}/unpacked/usr/bin/clkit-info")
  use_find_package("${WORK}/unpacked/usr")
endfunction()
