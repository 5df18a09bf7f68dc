#pragma once

// The one place that includes the Khronos C++ bindings. Their inline code depends on the macros below, and a
// static link would merge it with an application's copy that has other settings, so the namespace is renamed.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define cl clkit_khronos
#include <CL/opencl.hpp>
#undef cl

#include <string_view>

#include "cl/errors.hpp"

namespace clkit::detail {

namespace cl = ::clkit_khronos;

/// Wraps a C handle with a reference of its own.
template <class Wrapper>
Wrapper retained(typename Wrapper::cl_type handle) {
  return Wrapper{handle, true};
}

/// Wraps a new memory object, and takes over its one reference.
inline cl::Memory owned_memory(cl_mem handle) { return cl::Memory{handle, false}; }

/// One property of an OpenCL object.
template <class T, class Wrapper>
T query(const Wrapper& object, cl_uint name, std::string_view call) {
  T value{};
  check(object.getInfo(name, &value), call);
  return value;
}

}  // namespace clkit::detail
