add_subdirectory(cl)
