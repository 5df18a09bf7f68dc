#pragma once

#include <clkit/tensor/operand.hpp>

namespace clkit {

/// `base`, plus each of `updates` at the place along `axis` that its index names. Updates to one place add
/// up, in a fixed order, so the result repeats exactly. Its dtype is that of `base + updates`.
///
/// 1-d `indices` name whole slices, as for take(). Otherwise they have the rank of `base` and name single
/// elements, as for take_along_axis(). `updates` broadcasts to the shape of what they name.
/// A negative index counts from the end. If one is out of range, every read of the result throws RangeError.
[[nodiscard]] Tensor scatter_add(const Operand& base, const Operand& indices, const Operand& updates,
                                 std::int64_t axis = 0);

}  // namespace clkit
