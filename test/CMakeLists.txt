find_package(doctest REQUIRED)

add_subdirectory(support)
add_subdirectory(cl)
