#include "cl/errors.hpp"

#include <array>

namespace clkit::detail {
namespace {

// The codes of OpenCL 1.2 are two unbroken runs.
constexpr std::array<std::string_view, 20> runtime_codes{"SUCCESS",
                                                         "DEVICE_NOT_FOUND",
                                                         "DEVICE_NOT_AVAILABLE",
                                                         "COMPILER_NOT_AVAILABLE",
                                                         "MEM_OBJECT_ALLOCATION_FAILURE",
                                                         "OUT_OF_RESOURCES",
                                                         "OUT_OF_HOST_MEMORY",
                                                         "PROFILING_INFO_NOT_AVAILABLE",
                                                         "MEM_COPY_OVERLAP",
                                                         "IMAGE_FORMAT_MISMATCH",
                                                         "IMAGE_FORMAT_NOT_SUPPORTED",
                                                         "BUILD_PROGRAM_FAILURE",
                                                         "MAP_FAILURE",
                                                         "MISALIGNED_SUB_BUFFER_OFFSET",
                                                         "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
                                                         "COMPILE_PROGRAM_FAILURE",
                                                         "LINKER_NOT_AVAILABLE",
                                                         "LINK_PROGRAM_FAILURE",
                                                         "DEVICE_PARTITION_FAILED",
                                                         "KERNEL_ARG_INFO_NOT_AVAILABLE"};
constexpr std::array<std::string_view, 39> invalid_codes{"VALUE",
                                                         "DEVICE_TYPE",
                                                         "PLATFORM",
                                                         "DEVICE",
                                                         "CONTEXT",
                                                         "QUEUE_PROPERTIES",
                                                         "COMMAND_QUEUE",
                                                         "HOST_PTR",
                                                         "MEM_OBJECT",
                                                         "IMAGE_FORMAT_DESCRIPTOR",
                                                         "IMAGE_SIZE",
                                                         "SAMPLER",
                                                         "BINARY",
                                                         "BUILD_OPTIONS",
                                                         "PROGRAM",
                                                         "PROGRAM_EXECUTABLE",
                                                         "KERNEL_NAME",
                                                         "KERNEL_DEFINITION",
                                                         "KERNEL",
                                                         "ARG_INDEX",
                                                         "ARG_VALUE",
                                                         "ARG_SIZE",
                                                         "KERNEL_ARGS",
                                                         "WORK_DIMENSION",
                                                         "WORK_GROUP_SIZE",
                                                         "WORK_ITEM_SIZE",
                                                         "GLOBAL_OFFSET",
                                                         "EVENT_WAIT_LIST",
                                                         "EVENT",
                                                         "OPERATION",
                                                         "GL_OBJECT",
                                                         "BUFFER_SIZE",
                                                         "MIP_LEVEL",
                                                         "GLOBAL_WORK_SIZE",
                                                         "PROPERTY",
                                                         "IMAGE_DESCRIPTOR",
                                                         "COMPILER_OPTIONS",
                                                         "LINKER_OPTIONS",
                                                         "DEVICE_PARTITION_COUNT"};

}  // namespace

std::string describe_code(cl_int code) {
  if (code <= CL_SUCCESS && code >= CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
    return text("CL_{} ({})", runtime_codes.at(-code), code);
  }
  if (code <= CL_INVALID_VALUE && code >= CL_INVALID_DEVICE_PARTITION_COUNT) {
    return text("CL_INVALID_{} ({})", invalid_codes.at(CL_INVALID_VALUE - code), code);
  }
  return text("error {}", code);
}

void throw_driver_error(cl_int code, std::string_view call) {
  const std::string message = text("{}: the driver returned {}", call, describe_code(code));
  // Not CL_OUT_OF_RESOURCES: NVIDIA also reports a crashed kernel with it, and a retry would hide that.
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) throw OutOfMemory{message};
  throw CLError{message, code};
}

void check_outcome(cl_int code, std::string_view call) {
  if (code < 0) throw CLError{text("{}: queued work failed with {}", call, describe_code(code)), code};
}

void check_not_null(const void* handle, std::string_view call) {
  if (!handle) throw Error{text("{}: the handle is null", call)};
}

}  // namespace clkit::detail
