#pragma once

#include <clkit/tensor/axes.hpp>
#include <clkit/tensor/operand.hpp>

/// \file
/// Sums of products. The result has the dtype that the operands promote to; 16-bit floats are multiplied and
/// added in float32. Operands are read where they lie, transposed or not, and the products are never stored.

namespace clkit {

/// The matrix product over the last two axes. The axes before them broadcast. A 1-d operand is a row on the
/// left or a column on the right, and adds no axis to the result.
[[nodiscard]] Tensor matmul(const Operand& x, const Operand& y);

/// `x` with its last two axes swapped.
[[nodiscard]] Tensor matrix_transpose(const Operand& x);

/// The sum of products over the last `count` axes of `x` and the first `count` of `y`.
[[nodiscard]] Tensor tensordot(const Operand& x, const Operand& y, int count = 2);

/// The sum of products over pairs of axes. The result has the other axes of `x`, and then those of `y`.
[[nodiscard]] Tensor tensordot(const Operand& x, const Operand& y, const Axes& x_axes, const Axes& y_axes);

/// The dot products of the vectors along `axis` of each operand. The other axes broadcast.
[[nodiscard]] Tensor vecdot(const Operand& x, const Operand& y, std::int64_t axis = -1);

}  // namespace clkit
