#pragma once

#include <clkit/half.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>

namespace clkit {

// GCC takes the enumerator bfloat16 to hide the class.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#endif

/// The type of a tensor's elements.
enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
};

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

/// A C++ type that stands for a dtype.
template <class T>
concept TensorElement = (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> ||
                        std::same_as<T, double> || std::same_as<T, half> || std::same_as<T, bfloat16>;

/// The dtype that stores a `T`.
template <TensorElement T>
inline constexpr DType dtype_of = [] {
  if constexpr (std::same_as<T, bool>) return DType::boolean;
  if constexpr (std::same_as<T, half>) return DType::float16;
  if constexpr (std::same_as<T, bfloat16>) return DType::bfloat16;
  if constexpr (std::floating_point<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
  const DType narrowest = std::signed_integral<T> ? DType::int8 : DType::uint8;
  return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}();

/// True for float16, bfloat16, float32 and float64.
[[nodiscard]] constexpr bool is_floating(DType dtype) { return dtype >= DType::float16; }

/// True for int8 to int64.
[[nodiscard]] constexpr bool is_signed_integer(DType dtype) {
  return dtype >= DType::int8 && dtype <= DType::int64;
}

/// True for uint8 to uint64.
[[nodiscard]] constexpr bool is_unsigned_integer(DType dtype) {
  return dtype >= DType::uint8 && dtype <= DType::uint64;
}

/// True for the signed and unsigned integers, and not for boolean.
[[nodiscard]] constexpr bool is_integer(DType dtype) {
  return is_signed_integer(dtype) || is_unsigned_integer(dtype);
}

/// The bytes that one element takes.
[[nodiscard]] std::size_t size_of(DType dtype);

/// NumPy's name, such as "float32" or "bool".
[[nodiscard]] std::string_view to_string(DType dtype);

/// Writes `to_string(dtype)`.
std::ostream& operator<<(std::ostream& out, DType dtype);

/// The dtype of `a + b` for tensors of these dtypes, by JAX's rules.
[[nodiscard]] DType result_type(DType a, DType b);

}  // namespace clkit
