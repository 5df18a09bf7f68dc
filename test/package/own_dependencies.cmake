# Stands for an application that has added nlohmann-json to its own build.
add_library(own INTERFACE)
target_include_directories(own INTERFACE "${CMAKE_BINARY_DIR}/own_headers")
add_library(nlohmann_json::nlohmann_json ALIAS own)
