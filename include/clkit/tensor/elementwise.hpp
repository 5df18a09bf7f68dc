#pragma once

#include <clkit/tensor/operand.hpp>

/// \file
/// Ops on each element. Operands broadcast as in NumPy, and their dtypes promote as in JAX.

namespace clkit {

/// `x` in another dtype. Floats are rounded towards zero on the way to an integer, and NaN becomes 0.
[[nodiscard]] Tensor astype(const Operand& x, DType dtype);

/// The bits of `x` as another dtype of the same size.
[[nodiscard]] Tensor bitcast(const Operand& x, DType dtype);

/// `x` where `condition` is not zero, and `y` elsewhere.
[[nodiscard]] Tensor where(const Operand& condition, const Operand& x, const Operand& y);

/// `x`, brought into [`least`, `most`]. NaN stays.
[[nodiscard]] Tensor clip(const Operand& x, const Operand& least, const Operand& most);

/// The absolute value.
[[nodiscard]] Tensor abs(const Operand& x);
/// `-x`.
[[nodiscard]] Tensor negative(const Operand& x);
/// `+x`: the same values.
[[nodiscard]] Tensor positive(const Operand& x);
/// -1, 0 or 1, and NaN for NaN.
[[nodiscard]] Tensor sign(const Operand& x);
/// `x * x`.
[[nodiscard]] Tensor square(const Operand& x);
/// `1 / x`.
[[nodiscard]] Tensor reciprocal(const Operand& x);
/// The square root.
[[nodiscard]] Tensor sqrt(const Operand& x);
/// `1 / sqrt(x)`.
[[nodiscard]] Tensor rsqrt(const Operand& x);
/// e to the power of `x`.
[[nodiscard]] Tensor exp(const Operand& x);
/// `exp(x) - 1`, accurate near 0.
[[nodiscard]] Tensor expm1(const Operand& x);
/// The natural logarithm.
[[nodiscard]] Tensor log(const Operand& x);
/// `log(1 + x)`, accurate near 0.
[[nodiscard]] Tensor log1p(const Operand& x);
/// The logarithm to base 2.
[[nodiscard]] Tensor log2(const Operand& x);
/// The logarithm to base 10.
[[nodiscard]] Tensor log10(const Operand& x);
/// The sine of radians.
[[nodiscard]] Tensor sin(const Operand& x);
/// The cosine of radians.
[[nodiscard]] Tensor cos(const Operand& x);
/// The tangent of radians.
[[nodiscard]] Tensor tan(const Operand& x);
/// The inverse sine.
[[nodiscard]] Tensor asin(const Operand& x);
/// The inverse cosine.
[[nodiscard]] Tensor acos(const Operand& x);
/// The inverse tangent.
[[nodiscard]] Tensor atan(const Operand& x);
/// The hyperbolic sine.
[[nodiscard]] Tensor sinh(const Operand& x);
/// The hyperbolic cosine.
[[nodiscard]] Tensor cosh(const Operand& x);
/// The hyperbolic tangent.
[[nodiscard]] Tensor tanh(const Operand& x);
/// The inverse hyperbolic sine.
[[nodiscard]] Tensor asinh(const Operand& x);
/// The inverse hyperbolic cosine.
[[nodiscard]] Tensor acosh(const Operand& x);
/// The inverse hyperbolic tangent.
[[nodiscard]] Tensor atanh(const Operand& x);
/// The error function.
[[nodiscard]] Tensor erf(const Operand& x);
/// Rounded down.
[[nodiscard]] Tensor floor(const Operand& x);
/// Rounded up.
[[nodiscard]] Tensor ceil(const Operand& x);
/// Rounded to the nearest whole number, ties to even.
[[nodiscard]] Tensor round(const Operand& x);
/// Rounded towards zero.
[[nodiscard]] Tensor trunc(const Operand& x);
/// True for NaN.
[[nodiscard]] Tensor isnan(const Operand& x);
/// True for either infinity.
[[nodiscard]] Tensor isinf(const Operand& x);
/// True unless infinite or NaN.
[[nodiscard]] Tensor isfinite(const Operand& x);
/// True if the sign bit is set, as it is in -0.0.
[[nodiscard]] Tensor signbit(const Operand& x);
/// True where `x` is zero.
[[nodiscard]] Tensor logical_not(const Operand& x);
/// `~x`.
[[nodiscard]] Tensor bitwise_invert(const Operand& x);

/// `x + y`. Integers wrap.
[[nodiscard]] Tensor add(const Operand& x, const Operand& y);
/// `x - y`.
[[nodiscard]] Tensor subtract(const Operand& x, const Operand& y);
/// `x * y`.
[[nodiscard]] Tensor multiply(const Operand& x, const Operand& y);
/// `x / y`, always in floating point.
[[nodiscard]] Tensor divide(const Operand& x, const Operand& y);
/// The quotient, rounded down. An integer divided by zero is 0.
[[nodiscard]] Tensor floor_divide(const Operand& x, const Operand& y);
/// `x - floor_divide(x, y) * y`, which has the sign of `y`.
[[nodiscard]] Tensor remainder(const Operand& x, const Operand& y);
/// `x` to the power of `y`. For integers, a negative power is 0 unless `x` is 1 or -1.
[[nodiscard]] Tensor pow(const Operand& x, const Operand& y);
/// The larger, or NaN if either is.
[[nodiscard]] Tensor maximum(const Operand& x, const Operand& y);
/// The smaller, or NaN if either is.
[[nodiscard]] Tensor minimum(const Operand& x, const Operand& y);
/// The angle of the point (`x`, `y`).
[[nodiscard]] Tensor atan2(const Operand& y, const Operand& x);
/// `sqrt(x * x + y * y)` without overflow.
[[nodiscard]] Tensor hypot(const Operand& x, const Operand& y);
/// `log(exp(x) + exp(y))` without overflow.
[[nodiscard]] Tensor logaddexp(const Operand& x, const Operand& y);
/// The magnitude of `x` with the sign of `y`.
[[nodiscard]] Tensor copysign(const Operand& x, const Operand& y);
/// The next number after `x` in the direction of `y`.
[[nodiscard]] Tensor nextafter(const Operand& x, const Operand& y);
/// `x == y`.
[[nodiscard]] Tensor equal(const Operand& x, const Operand& y);
/// `x != y`.
[[nodiscard]] Tensor not_equal(const Operand& x, const Operand& y);
/// `x < y`.
[[nodiscard]] Tensor less(const Operand& x, const Operand& y);
/// `x <= y`.
[[nodiscard]] Tensor less_equal(const Operand& x, const Operand& y);
/// `x > y`.
[[nodiscard]] Tensor greater(const Operand& x, const Operand& y);
/// `x >= y`.
[[nodiscard]] Tensor greater_equal(const Operand& x, const Operand& y);
/// True where neither is zero.
[[nodiscard]] Tensor logical_and(const Operand& x, const Operand& y);
/// True where either is not zero.
[[nodiscard]] Tensor logical_or(const Operand& x, const Operand& y);
/// True where exactly one is not zero.
[[nodiscard]] Tensor logical_xor(const Operand& x, const Operand& y);
/// `x & y`.
[[nodiscard]] Tensor bitwise_and(const Operand& x, const Operand& y);
/// `x | y`.
[[nodiscard]] Tensor bitwise_or(const Operand& x, const Operand& y);
/// `x ^ y`.
[[nodiscard]] Tensor bitwise_xor(const Operand& x, const Operand& y);
/// `x << y`. A shift by the width or more gives 0.
[[nodiscard]] Tensor bitwise_left_shift(const Operand& x, const Operand& y);
/// `x >> y`, keeping the sign.
[[nodiscard]] Tensor bitwise_right_shift(const Operand& x, const Operand& y);

}  // namespace clkit
