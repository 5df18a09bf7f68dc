#pragma once

#include <clkit/cl/native.hpp>
#include <clkit/error.hpp>

#include <string>
#include <string_view>

#include "support/format.hpp"

namespace clkit::detail {

/// For example, "CL_INVALID_VALUE (-30)".
std::string describe_code(cl_int code);

/// Throws OutOfMemory for the codes that mean nothing else, and CLError for the others.
[[noreturn]] void throw_driver_error(cl_int code, std::string_view call);

/// Checks a call that failed, if it did, without an effect: one that may be repeated.
inline void check(cl_int code, std::string_view call) {
  if (code != CL_SUCCESS) throw_driver_error(code, call);
}

/// Checks the outcome of work that was queued earlier. No retry can mend that, so it is always a CLError.
void check_outcome(cl_int code, std::string_view call);

/// Guards an `adopt`.
void check_not_null(const void* handle, std::string_view call);

/// Joins `describe(item)` for all items.
template <class Items, class Describe>
std::string join(const Items& items, std::string_view separator, Describe describe) {
  std::string joined;
  for (const auto& item : items) {
    if (!joined.empty()) joined += separator;
    joined += describe(item);
  }
  return joined;
}

}  // namespace clkit::detail
