#pragma once

#include <clkit/tensor/subscript.hpp>

/// \file
/// Ops that pick or replace elements; see also Tensor::operator[]. Indices have any integer dtype, and
/// negative ones count from the end. If a tensor holds one that is out of range, nothing is read or written
/// there, and every read of the result throws RangeError.

namespace clkit {

/// `x`, with `axis` replaced by the axes of `indices`, which name its elements.
[[nodiscard]] Tensor take(const Operand& x, const Operand& indices, std::int64_t axis);

/// The elements that `indices` names, counted in row-major order.
[[nodiscard]] Tensor take(const Operand& x, const Operand& indices);

/// From each line of `x` along `axis`, the elements that the same line of `indices` names. Both have one
/// rank, and their other axes broadcast.
[[nodiscard]] Tensor take_along_axis(const Operand& x, const Operand& indices, std::int64_t axis = -1);

/// A copy of `x` after `x[subscripts] = values`. The values broadcast, and take the dtype of `x`.
/// Throws TypeError if a subscript is a tensor, or if the dtypes do not promote to that of `x`.
[[nodiscard]] Tensor slice_update(const Operand& x, const Subscripts& subscripts, const Operand& values);

/// `count` elements along `axis`, from an index on that is a 0-d tensor, and so may change under jit.
[[nodiscard]] Tensor dynamic_slice(const Operand& x, const Operand& start, std::int64_t count,
                                   std::int64_t axis = 0);

/// A copy of `x`, in which `values` takes the place of a dynamic_slice(). It has the rank of `x`, and its
/// other axes broadcast.
[[nodiscard]] Tensor dynamic_slice_update(const Operand& x, const Operand& start, const Operand& values,
                                          std::int64_t axis = 0);

}  // namespace clkit
