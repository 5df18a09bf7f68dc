#pragma once

#include <clkit/tensor/axes.hpp>
#include <clkit/tensor/operand.hpp>

/// \file
/// Ops that rearrange elements. They are index arithmetic inside the kernel that uses their result.

namespace clkit {

/// The same elements in another shape, sharing their memory. One extent may be -1, and is then worked out.
[[nodiscard]] Tensor reshape(const Operand& x, const Shape& shape);

/// `x` with its axes in reverse order.
[[nodiscard]] Tensor transpose(const Operand& x);

/// `x` with axis `order[i]` at place i.
[[nodiscard]] Tensor permute_dims(const Operand& x, const Axes& order);

/// Another name for permute_dims().
[[nodiscard]] inline Tensor transpose(const Operand& x, const Axes& order) { return permute_dims(x, order); }

/// `x` with new axes of extent 1, at the given places of the result.
[[nodiscard]] Tensor expand_dims(const Operand& x, const Axes& axes = 0);

/// `x` repeated along new axes and axes of extent 1.
[[nodiscard]] Tensor broadcast_to(const Operand& x, const Shape& shape);

/// Each element moved `shift` places later along each of `axes`, wrapping around.
/// Without axes, it moves through the row-major order.
[[nodiscard]] Tensor roll(const Operand& x, std::int64_t shift, const Axes& axes = all_axes);

/// The same, with a shift for each axis: `roll(x, {1, -1}, {0, 1})`.
[[nodiscard]] Tensor roll(const Operand& x, const std::vector<std::int64_t>& shifts, const Axes& axes);

/// `x` without some axes of extent 1, or without all of them.
[[nodiscard]] Tensor squeeze(const Operand& x, const Axes& axes = all_axes);

/// `x` with the axes `from` at the places `to`. The others keep their order.
[[nodiscard]] Tensor moveaxis(const Operand& x, const Axes& from, const Axes& to);

/// `x` backwards along each of `axes`.
[[nodiscard]] Tensor flip(const Operand& x, const Axes& axes = all_axes);

/// Each element `times` times in a row along `axis`. Without an axis, `x` is flattened first.
[[nodiscard]] Tensor repeat(const Operand& x, std::int64_t times, std::optional<std::int64_t> axis = {});

/// All of `x`, `times[i]` times along axis i. The shorter of the two shapes gets leading ones.
[[nodiscard]] Tensor tile(const Operand& x, const Shape& times);

/// The shape that all of `shapes` broadcast to. Throws ShapeError if there is none.
[[nodiscard]] Shape broadcast_shapes(const std::vector<Shape>& shapes);

/// Each of `tensors`, broadcast against the others.
[[nodiscard]] std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors);

}  // namespace clkit
