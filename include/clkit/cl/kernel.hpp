#pragma once

#include <clkit/cl/kernel_arg.hpp>
#include <clkit/cl/nd_range.hpp>
#include <clkit/cl/queue.hpp>

#include <array>
#include <concepts>
#include <optional>
#include <span>
#include <string>

namespace clkit {

/// A kernel, called like a function. Any thread may call it.
///
/// Each call is checked against the kernel's signature. A wrong count, address space or type is a TypeError;
/// a number is converted to the parameter's type, or is refused if it does not fit. A buffer of bytes fits
/// any pointer. Arguments may be dropped as soon as the call returns.
class CLKernel : public CLHandle {
 public:
  /// Shares a kernel that other code made. Unless it was built with -cl-kernel-arg-info, its source is
  /// compiled again, once in a process, to learn the types of its parameters.
  [[nodiscard]] static CLKernel adopt(cl_kernel kernel);
  /// The C handle.
  [[nodiscard]] cl_kernel native() const;

  /// Its name in the source.
  [[nodiscard]] std::string name() const;
  /// The most work-items in a work-group of this kernel on `device`.
  [[nodiscard]] std::size_t max_work_group_size(const CLDevice& device) const;

  /// Queues the kernel, and returns its event.
  template <KernelArgument... Args>
  CLEvent operator()(const CLQueue& queue, const NDRange& range,  // pass a Tensor as to_buffer<T>(tensor)
                     const Args&... arguments) const {
    return (*this)(queue, range, WaitList{}, arguments...);
  }

  /// Queues the kernel to run after some events, and returns its event.
  template <KernelArgument... Args>
  CLEvent operator()(const CLQueue& queue, const NDRange& range, WaitList after,
                     const Args&... arguments) const {
    const std::array<KernelArg, sizeof...(Args)> list{KernelArg(arguments)...};
    return (*this)(queue, range, std::span<const KernelArg>{list}, after);
  }

  /// The same, with a list of arguments that was put together at run time. A Profiler reports `bytes_moved`,
  /// if it is given, in place of the sizes of the buffers.
  CLEvent operator()(const CLQueue& queue, const NDRange& range, std::span<const KernelArg> arguments,
                     WaitList after = {}, std::optional<std::size_t> bytes_moved = {}) const;

  /// Queues the kernel without an event, which is cheaper.
  template <KernelArgument... Args>
  void launch(const CLQueue& queue, const NDRange& range,  // pass a Tensor as to_buffer<T>(tensor)
              const Args&... arguments) const {
    const std::array<KernelArg, sizeof...(Args)> list{KernelArg(arguments)...};
    launch(queue, range, std::span<const KernelArg>{list});
  }

  /// The same, with a list of arguments that was put together at run time.
  void launch(const CLQueue& queue, const NDRange& range, std::span<const KernelArg> arguments,
              std::optional<std::size_t> bytes_moved = {}) const;
};

}  // namespace clkit
