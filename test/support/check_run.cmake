# cmake -DCOMMAND=<list> [-DSTDOUT=<list of patterns>] [-DSTDERR=<pattern>] -P check_run.cmake
#
# Fails unless the command exits with 0 and its output matches. CTest alone checks one or the other.

execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
message("${out}${err}")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The exit status is: ${status}")
endif()
foreach(pattern IN LISTS STDOUT)
  if(NOT out MATCHES "${pattern}")
    message(FATAL_ERROR "The output does not match: ${pattern}")
  endif()
endforeach()
if(STDERR AND NOT err MATCHES "${STDERR}")
  message(FATAL_ERROR "The error output does not match: ${STDERR}")
endif()
