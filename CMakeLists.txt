cmake_minimum_required(VERSION 3.25)
project(clkit VERSION 0.1.0 DESCRIPTION "Typed buffers and fused tensors for OpenCL" LANGUAGES CXX)

option(CLKIT_WARNINGS_AS_ERRORS "Fail the build of clkit's own code on a warning" OFF)

include(GNUInstallDirs)
include(cmake/clkitEmbedKernels.cmake)
include(cmake/clkitTargetDefaults.cmake)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_subdirectory(src)
add_subdirectory(tools)
include(cmake/clkitInstall.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, samples and benchmarks" ON)
  if(BUILD_TESTING)
    enable_testing()
    include(cmake/clkitTesting.cmake)
    add_subdirectory(test)
    if(NOT CLKIT_SANITIZER)
      add_subdirectory(samples)
    endif()
  endif()
endif()
