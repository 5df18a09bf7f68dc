# clkit_embed_kernels(<target> <file>... [NAMESPACE <name>])
#
# Compiles the text of OpenCL C files into a target. For `blur.cl`, the target can
# `#include "blur.cl.hpp"` and read `kernels::blur`, a std::string_view. NAMESPACE replaces `kernels`.
# The header is made again when the file changes.

if(CMAKE_SCRIPT_MODE_FILE)
  # Bytes rather than a string literal: no text can end the literal early, and no length limit applies.
  file(READ "${SOURCE}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE "${HEADER}"
    "#pragma once\n#include <string_view>\nnamespace ${NAMESPACE} {\n"
    "inline constexpr char ${NAME}_bytes[] = {${bytes}'\\0'};\n"
    "inline constexpr std::string_view ${NAME}{${NAME}_bytes, sizeof ${NAME}_bytes - 1};\n}\n")
  return()
endif()

function(clkit_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAMESPACE "")
  if(NOT arg_NAMESPACE)
    set(arg_NAMESPACE kernels)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME file_name)
    cmake_path(GET source STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER "${stem}" name)
    set(header "${folder}/${file_name}.hpp")
    add_custom_command(OUTPUT "${header}"
      COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DHEADER=${header}" "-DNAME=${name}"
              "-DNAMESPACE=${arg_NAMESPACE}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS "${source}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding ${file_name}"
      VERBATIM)
    target_sources(${target} PRIVATE "${header}")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
