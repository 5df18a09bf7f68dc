#pragma once

#include <clkit/tensor/operand.hpp>

#include <initializer_list>

namespace clkit {

namespace detail {

Tensor upload(DType dtype, std::span<const std::byte> values, const Shape& shape, const Device& device);

template <class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>;

template <class Range>
concept ContiguousElements = TensorElement<ElementOf<Range>>;

}  // namespace detail

/// A copy of a contiguous range, in row-major order. The caller may change the range as soon as this returns.
/// Throws ShapeError unless the shape has as many elements.
template <detail::ContiguousElements Range>
[[nodiscard]] Tensor tensor(const Range& values, const Shape& shape,
                            const Device& device = default_device()) {
  const std::span elements{std::data(values), std::size(values)};
  return detail::upload(dtype_of<detail::ElementOf<Range>>, std::as_bytes(elements), shape, device);
}

/// A 1-d copy of a contiguous range.
template <detail::ContiguousElements Range>
[[nodiscard]] Tensor tensor(const Range& values, const Device& device = default_device()) {
  return tensor(values, Shape{std::size(values)}, device);
}

/// The listed values, in a shape: `tensor<float>({1, 2, 3, 4}, {2, 2})`.
template <TensorElement T>
[[nodiscard]] Tensor tensor(std::initializer_list<T> values, const Shape& shape,
                            const Device& device = default_device()) {
  return tensor(std::span{values.begin(), values.size()}, shape, device);
}

/// The listed values, along one axis: `tensor<float>({2, 3})`.
template <TensorElement T>
[[nodiscard]] Tensor tensor(std::initializer_list<T> values, const Device& device = default_device()) {
  return tensor(values, Shape{values.size()}, device);
}

/// One value, with no axes. Unlike a bare number, it has the dtype of its C++ type.
template <TensorElement T>
[[nodiscard]] Tensor tensor(T value, const Device& device = default_device()) {
  return tensor(std::span{&value, 1}, Shape{}, device);
}

/// A copy of a vector of booleans, which is not a contiguous range.
[[nodiscard]] Tensor tensor(const std::vector<bool>& values, const Shape& shape,
                            const Device& device = default_device());

/// A 1-d copy of a vector of booleans.
[[nodiscard]] Tensor tensor(const std::vector<bool>& values, const Device& device = default_device());

/// `value` in every element. Without a dtype, it is bool, int32 (int64 if need be) or float32, as `value` is.
[[nodiscard]] Tensor full(const Shape& shape, Scalar value, std::optional<DType> dtype = {},
                          const Device& device = default_device());

/// The same, with the default dtype.
[[nodiscard]] inline Tensor full(const Shape& shape, Scalar value, const Device& device) {
  return full(shape, value, std::nullopt, device);
}

/// Zeros.
[[nodiscard]] Tensor zeros(const Shape& shape, DType dtype = DType::float32,
                           const Device& device = default_device());

/// The same, with the default dtype.
[[nodiscard]] inline Tensor zeros(const Shape& shape, const Device& device) {
  return zeros(shape, DType::float32, device);
}

/// Ones.
[[nodiscard]] Tensor ones(const Shape& shape, DType dtype = DType::float32,
                          const Device& device = default_device());

/// The same, with the default dtype.
[[nodiscard]] inline Tensor ones(const Shape& shape, const Device& device) {
  return ones(shape, DType::float32, device);
}

/// Zeros: a tensor never changes, so there is no use for undefined values. Like any fill, it takes no memory
/// until something needs it there.
[[nodiscard]] inline Tensor empty(const Shape& shape, DType dtype = DType::float32,
                                  const Device& device = default_device()) {
  return zeros(shape, dtype, device);
}

/// The same, with the default dtype.
[[nodiscard]] inline Tensor empty(const Shape& shape, const Device& device) { return zeros(shape, device); }

/// `value` in the shape of `x`, and by default in its dtype and on its device. `x` is not computed.
[[nodiscard]] Tensor full_like(const Tensor& x, Scalar value, std::optional<DType> dtype = {},
                               const std::optional<Device>& device = {});

/// Zeros, as by full_like().
[[nodiscard]] Tensor zeros_like(const Tensor& x, std::optional<DType> dtype = {},
                                const std::optional<Device>& device = {});

/// Ones, as by full_like().
[[nodiscard]] Tensor ones_like(const Tensor& x, std::optional<DType> dtype = {},
                               const std::optional<Device>& device = {});

/// Zeros; see empty().
[[nodiscard]] inline Tensor empty_like(const Tensor& x, std::optional<DType> dtype = {},
                                       const std::optional<Device>& device = {}) {
  return zeros_like(x, dtype, device);
}

/// `start`, `start + step` and so on, up to but without `stop`. Without a dtype it is int32 (int64 if need
/// be), or float32 if an argument is not an integer.
[[nodiscard]] Tensor arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = {},
                            const Device& device = default_device());

/// The same, with the default dtype.
[[nodiscard]] inline Tensor arange(Scalar start, Scalar stop, Scalar step, const Device& device) {
  return arange(start, stop, step, std::nullopt, device);
}

/// 0, 1 and so on, up to but without `stop`.
[[nodiscard]] Tensor arange(Scalar stop, std::optional<DType> dtype = {},
                            const Device& device = default_device());

/// The same, with the default dtype.
[[nodiscard]] inline Tensor arange(Scalar stop, const Device& device) {
  return arange(stop, std::nullopt, device);
}

}  // namespace clkit
