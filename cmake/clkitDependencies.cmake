# Finds what clkit is built with, and names all that is missing in one message. Nothing is downloaded.
# An application that has a target for nlohmann-json already shares that copy.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "clkit needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
    "Name another compiler in CXX, and remove this build folder.")
endif()

find_package(Threads REQUIRED)
find_package(OpenCL QUIET)
find_path(CLKIT_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} DOC "The folder that holds CL/opencl.hpp")
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 QUIET)
endif()

set(missing "")
if(NOT TARGET OpenCL::OpenCL)
  string(APPEND missing "  ocl-icd-opencl-dev    the OpenCL loader and its C headers\n")
endif()
if(NOT CLKIT_OPENCL_HPP_DIR)
  string(APPEND missing "  opencl-clhpp-headers  CL/opencl.hpp\n")
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  string(APPEND missing "  nlohmann-json3-dev    nlohmann-json 3.9 or later\n")
endif()
if(missing)
  message(FATAL_ERROR "To build clkit, install these (the names are Debian's and Ubuntu's):\n${missing}"
    "If they are in an unusual place, add it to CMAKE_PREFIX_PATH.")
endif()
