cmake_minimum_required(VERSION 3.25)
project(application LANGUAGES CXX)

find_package(clkit 0.1 REQUIRED)

add_executable(with_buffers with_buffers.cpp)
target_link_libraries(with_buffers PRIVATE clkit::cl)
clkit_embed_kernels(with_buffers scale.cl)

add_executable(with_tensors with_tensors.cpp)
target_link_libraries(with_tensors PRIVATE clkit::clkit)
