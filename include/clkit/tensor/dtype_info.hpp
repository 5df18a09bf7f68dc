#pragma once

#include <clkit/tensor/dtype.hpp>

#include <limits>
#include <numbers>

/// \file
/// Facts about dtypes, and the usual constants.

namespace clkit {

/// The limits of a floating-point dtype.
struct FloatInfo {
  /// The width of an element.
  int bits;
  /// The distance from 1 to the next number.
  double eps;
  /// The lowest finite number.
  double min;
  /// The highest finite number.
  double max;
  /// The least positive number that has full precision.
  double smallest_normal;
};

/// The limits of `dtype`. Throws TypeError unless it is floating point.
[[nodiscard]] FloatInfo finfo(DType dtype);

/// The limits of an integer dtype.
struct IntegerInfo {
  /// The width of an element.
  int bits;
  /// The lowest number.
  std::int64_t min;
  /// The highest number.
  std::uint64_t max;
};

/// The limits of `dtype`. Throws TypeError unless it is an integer.
[[nodiscard]] IntegerInfo iinfo(DType dtype);

/// A family of dtypes. `integral` is both kinds of integer, and `numeric` is everything but boolean.
enum class DTypeKind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  integral,
  real_floating,
  numeric,
};

/// True if `dtype` belongs to `kind`.
[[nodiscard]] bool isdtype(DType dtype, DTypeKind kind);

/// True if NumPy calls the conversion safe: it changes no value, or it is from an integer to float64.
[[nodiscard]] bool can_cast(DType from, DType to);

/// Names too short to stand beside the ops: `nan` is also a function of the C library.
namespace constants {

/// The base of natural logarithms.
inline constexpr double e = std::numbers::e;
/// Half a turn, in radians.
inline constexpr double pi = std::numbers::pi;
/// Positive infinity.
inline constexpr double inf = std::numeric_limits<double>::infinity();
/// Not a number.
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

}  // namespace constants

}  // namespace clkit
