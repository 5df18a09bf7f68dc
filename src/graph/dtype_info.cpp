#include <clkit/error.hpp>
#include <clkit/tensor/dtype_info.hpp>

#include <cmath>

#include "support/format.hpp"

namespace clkit {

FloatInfo finfo(DType dtype) {
  if (!is_floating(dtype)) throw TypeError(detail::text("finfo: {} is not floating point", to_string(dtype)));
  const int bits = 8 * static_cast<int>(size_of(dtype));
  const int exponent_bits = dtype == DType::float16 ? 5 : dtype == DType::float64 ? 11 : 8;
  const int highest_exponent = (1 << (exponent_bits - 1)) - 1;
  const double eps = std::ldexp(1.0, exponent_bits + 1 - bits);
  const double max = std::ldexp(2 - eps, highest_exponent);
  return {bits, eps, -max, max, std::ldexp(1.0, 1 - highest_exponent)};
}

IntegerInfo iinfo(DType dtype) {
  if (!is_integer(dtype)) throw TypeError(detail::text("iinfo: {} is not an integer", to_string(dtype)));
  const int bits = 8 * static_cast<int>(size_of(dtype));
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bits);
  if (is_unsigned_integer(dtype)) return {bits, 0, ones};
  return {bits, static_cast<std::int64_t>(~(ones / 2)), ones / 2};
}

bool isdtype(DType dtype, DTypeKind kind) {
  switch (kind) {
    case DTypeKind::boolean:
      return dtype == DType::boolean;
    case DTypeKind::signed_integer:
      return is_signed_integer(dtype);
    case DTypeKind::unsigned_integer:
      return is_unsigned_integer(dtype);
    case DTypeKind::integral:
      return is_integer(dtype);
    case DTypeKind::real_floating:
      return is_floating(dtype);
    default:
      return dtype != DType::boolean;
  }
}

bool can_cast(DType from, DType to) {
  if (is_integer(from) && is_floating(to)) return size_of(from) < size_of(to) || to == DType::float64;
  return result_type(from, to) == to;
}

}  // namespace clkit
