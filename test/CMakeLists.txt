find_package(doctest REQUIRED)

add_subdirectory(support)
add_subdirectory(cl)
add_subdirectory(tensor)
add_subdirectory(io)
add_subdirectory(package)
add_subdirectory(algorithms)
add_subdirectory(compiler)
