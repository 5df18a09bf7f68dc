# An application that knows nothing of clkit's tree. ROUTE says how it gets clkit.
cmake_minimum_required(VERSION 4.4)
project(application LANGUAGES CXX)

if(ROUTE STREQUAL find_package)
  find_package(clkit 0.1 REQUIRED)
elseif(ROUTE STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(clkit GIT_REPOSITORY "${CLKIT_URL}" GIT_TAG "${CLKIT_COMMIT}")
  FetchContent_MakeAvailable(clkit)
else()
  add_subdirectory(external/clkit)
endif()

add_executable(with_buffers with_buffers.cpp)
target_link_libraries(with_buffers PRIVATE clkit::cl)
clkit_embed_kernels(with_buffers scale.cl)

add_executable(with_tensors with_tensors.cpp)
target_link_libraries(with_tensors PRIVATE clkit::clkit)
