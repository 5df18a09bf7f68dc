#pragma once

#include <clkit/cl/handle.hpp>

#include <cstddef>

namespace clkit {

class CLContext;

/// What kernels may do with a buffer or an image. The host can always read and write it.
enum class Usage { input, output, input_output };

/// What buffers and images have in common.
class CLMemory : public CLHandle {
 public:
  /// The C handle: a sub-buffer for a slice, and null for an empty buffer.
  /// Throws RangeError if a slice does not start at a multiple of CLDevice::slice_alignment().
  [[nodiscard]] cl_mem native() const;

  /// What kernels may do with it.
  [[nodiscard]] Usage usage() const;
  /// The size of its elements or pixels together.
  [[nodiscard]] std::size_t byte_size() const;
  /// Its context.
  [[nodiscard]] CLContext context() const;
};

}  // namespace clkit
