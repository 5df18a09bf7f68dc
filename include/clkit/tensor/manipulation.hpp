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

}  // namespace clkit
