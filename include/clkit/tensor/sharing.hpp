#pragma once

#include <clkit/cl/buffer.hpp>
#include <clkit/tensor/tensor.hpp>

/// \file
/// Memory that tensors share with the application. Such a tensor shows whatever the buffer holds. An
/// expression that reads it is queued by the end of its statement, so it never sees a later write.

namespace clkit {

namespace detail {
Tensor from_bytes(const CLQueue& queue, const CLBuffer<std::byte>& bytes, DType dtype, const Shape& shape);
CLBuffer<std::byte> to_bytes(const Tensor& tensor, DType dtype);
}  // namespace detail

/// A tensor on `buffer`, without a copy. It runs on `Device{queue}`, in order with the queue's other
/// commands, and keeps the memory alive. Throws ShapeError unless the shape has as many elements as the
/// buffer, and Error for an out-of-order queue, a buffer of another context, or one that kernels may not
/// read.
template <TensorElement T>
[[nodiscard]] Tensor from_buffer(const CLQueue& queue, const CLBuffer<T>& buffer, const Shape& shape) {
  return detail::from_bytes(queue, buffer.template as<std::byte>(), dtype_of<T>, shape);
}

/// The same, along one axis.
template <TensorElement T>
[[nodiscard]] Tensor from_buffer(const CLQueue& queue, const CLBuffer<T>& buffer) {
  return from_buffer(queue, buffer, Shape{buffer.size()});
}

/// The tensor's memory as a buffer, to be used on `tensor.device().queue()`, or elsewhere after a wait.
/// Writing to it changes this tensor and no other: the memory is copied first only if another one shares it.
/// Throws TypeError unless `T` is the tensor's element type.
template <TensorElement T>
[[nodiscard]] CLBuffer<T> to_buffer(const Tensor& tensor) {
  return detail::to_bytes(tensor, dtype_of<T>).template as<T>();
}

}  // namespace clkit
