find_package(doctest REQUIRED)

add_subdirectory(support)
add_subdirectory(cl)
add_subdirectory(runtime)
if(NOT CLKIT_SANITIZER)
  add_subdirectory(bench)
  add_subdirectory(package)
endif()

# Tests of threads belong above: ThreadSanitizer builds leave the rest out.
if(CLKIT_SANITIZER STREQUAL thread)
  return()
endif()
add_subdirectory(tensor)
add_subdirectory(io)
add_subdirectory(algorithms)
add_subdirectory(compiler)
add_subdirectory(transforms)
