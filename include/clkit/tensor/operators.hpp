#pragma once

#include <clkit/tensor/elementwise.hpp>

/// \file
/// Operators for the elementwise ops. `x += y` binds `x` to a new tensor, and leaves its aliases as they
/// were.

namespace clkit {

/// See negative().
[[nodiscard]] inline Tensor operator-(const Operand& x) { return negative(x); }
/// See positive().
[[nodiscard]] inline Tensor operator+(const Operand& x) { return positive(x); }
/// See bitwise_invert().
[[nodiscard]] inline Tensor operator~(const Operand& x) { return bitwise_invert(x); }
/// See logical_not().
[[nodiscard]] inline Tensor operator!(const Operand& x) { return logical_not(x); }

/// See add().
[[nodiscard]] inline Tensor operator+(const Operand& x, const Operand& y) { return add(x, y); }
/// See subtract().
[[nodiscard]] inline Tensor operator-(const Operand& x, const Operand& y) { return subtract(x, y); }
/// See multiply().
[[nodiscard]] inline Tensor operator*(const Operand& x, const Operand& y) { return multiply(x, y); }
/// See divide().
[[nodiscard]] inline Tensor operator/(const Operand& x, const Operand& y) { return divide(x, y); }
/// See remainder().
[[nodiscard]] inline Tensor operator%(const Operand& x, const Operand& y) { return remainder(x, y); }
/// See bitwise_and().
[[nodiscard]] inline Tensor operator&(const Operand& x, const Operand& y) { return bitwise_and(x, y); }
/// See bitwise_or().
[[nodiscard]] inline Tensor operator|(const Operand& x, const Operand& y) { return bitwise_or(x, y); }
/// See bitwise_xor().
[[nodiscard]] inline Tensor operator^(const Operand& x, const Operand& y) { return bitwise_xor(x, y); }
/// See bitwise_left_shift().
[[nodiscard]] inline Tensor operator<<(const Operand& x, const Operand& y) {
  return bitwise_left_shift(x, y);
}
/// See bitwise_right_shift().
[[nodiscard]] inline Tensor operator>>(const Operand& x, const Operand& y) {
  return bitwise_right_shift(x, y);
}
/// See equal().
[[nodiscard]] inline Tensor operator==(const Operand& x, const Operand& y) { return equal(x, y); }
/// See not_equal().
[[nodiscard]] inline Tensor operator!=(const Operand& x, const Operand& y) { return not_equal(x, y); }
/// See less().
[[nodiscard]] inline Tensor operator<(const Operand& x, const Operand& y) { return less(x, y); }
/// See less_equal().
[[nodiscard]] inline Tensor operator<=(const Operand& x, const Operand& y) { return less_equal(x, y); }
/// See greater().
[[nodiscard]] inline Tensor operator>(const Operand& x, const Operand& y) { return greater(x, y); }
/// See greater_equal().
[[nodiscard]] inline Tensor operator>=(const Operand& x, const Operand& y) { return greater_equal(x, y); }
/// See logical_and().
[[nodiscard]] inline Tensor operator&&(const Operand& x, const Operand& y) { return logical_and(x, y); }
/// See logical_or().
[[nodiscard]] inline Tensor operator||(const Operand& x, const Operand& y) { return logical_or(x, y); }

/// `x = x + y`.
inline Tensor& operator+=(Tensor& x, const Operand& y) { return x = add(x, y); }
/// `x = x - y`.
inline Tensor& operator-=(Tensor& x, const Operand& y) { return x = subtract(x, y); }
/// `x = x * y`.
inline Tensor& operator*=(Tensor& x, const Operand& y) { return x = multiply(x, y); }
/// `x = x / y`.
inline Tensor& operator/=(Tensor& x, const Operand& y) { return x = divide(x, y); }
/// `x = x % y`.
inline Tensor& operator%=(Tensor& x, const Operand& y) { return x = remainder(x, y); }
/// `x = x & y`.
inline Tensor& operator&=(Tensor& x, const Operand& y) { return x = bitwise_and(x, y); }
/// `x = x | y`.
inline Tensor& operator|=(Tensor& x, const Operand& y) { return x = bitwise_or(x, y); }
/// `x = x ^ y`.
inline Tensor& operator^=(Tensor& x, const Operand& y) { return x = bitwise_xor(x, y); }
/// `x = x << y`.
inline Tensor& operator<<=(Tensor& x, const Operand& y) { return x = bitwise_left_shift(x, y); }
/// `x = x >> y`.
inline Tensor& operator>>=(Tensor& x, const Operand& y) { return x = bitwise_right_shift(x, y); }

}  // namespace clkit
