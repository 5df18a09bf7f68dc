# Settings for clkit's own targets. None of them reaches an application.
function(clkit_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    POSITION_INDEPENDENT_CODE ON
    COMPILE_WARNING_AS_ERROR "${CLKIT_WARNINGS_AS_ERRORS}")
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wshadow -Wnon-virtual-dtor -Wold-style-cast
      -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers)
  endif()
endfunction()

# Adds one of the two libraries, as `clkit::<name>`.
function(clkit_add_library target name)
  add_library(${target} ${ARGN})
  add_library(clkit::${name} ALIAS ${target})
  clkit_target_defaults(${target})
  # Otherwise position-independent code inlines none of the library's own functions.
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${CLKIT_OPENCL_HPP_DIR})

  # Whoever makes no choice gets a library that is fast, and quick to build.
  if(NOT MSVC AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
    target_compile_options(${target} BEFORE PRIVATE $<$<CONFIG:>:-O2>)
  endif()
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  endif()

  # An application builds only the layers that it links, and its own warnings leave clkit's headers alone.
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES SYSTEM ON EXCLUDE_FROM_ALL $<NOT:$<BOOL:${CLKIT_INSTALL}>>)
  endif()
endfunction()
