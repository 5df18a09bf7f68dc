#pragma once

#include <clkit/tensor/operand.hpp>

#include <optional>

/// \file
/// Ops that look for elements. Where the values decide the shape of a result, the op waits for the device,
/// and throws CaptureError inside jit.

namespace clkit {

/// Where a value goes among its equals.
enum class Side : bool { left, right };

/// For each of `values`, the int64 place at which it would keep `sorted` in order. `sorted` is 1-d and
/// ascending, with NaNs last.
[[nodiscard]] Tensor searchsorted(const Operand& sorted, const Operand& values, Side side = Side::left);

/// For each axis, the int64 coordinates of the elements that are not zero, in row-major order.
/// The values decide the shapes.
[[nodiscard]] std::vector<Tensor> nonzero(const Operand& x);

/// Element i along `axis`, `times[i]` times in a row. Without an axis, `x` is flattened first.
/// The values decide the shape.
[[nodiscard]] Tensor repeat(const Operand& x, const Tensor& times, std::optional<std::int64_t> axis = {});

}  // namespace clkit
