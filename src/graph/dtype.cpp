#include <clkit/tensor/dtype.hpp>

#include <array>
#include <ostream>

namespace clkit {
namespace {

struct DTypeRow {
  std::string_view name;
  std::size_t size;
};

constexpr auto dtype_rows = std::to_array<DTypeRow>({
    {"bool", 1},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"float16", 2},
    {"bfloat16", 2},
    {"float32", 4},
    {"float64", 8},
});

DType join_signed_with_unsigned(DType with_sign, DType without) {
  if (size_of(with_sign) > size_of(without)) return with_sign;
  switch (without) {
    case DType::uint8:
      return DType::int16;
    case DType::uint16:
      return DType::int32;
    case DType::uint32:
      return DType::int64;
    default:
      return DType::float64;
  }
}

}  // namespace

std::size_t size_of(DType dtype) { return dtype_rows.at(static_cast<std::size_t>(dtype)).size; }

std::string_view to_string(DType dtype) { return dtype_rows.at(static_cast<std::size_t>(dtype)).name; }

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << to_string(dtype); }

DType result_type(DType a, DType b) {
  // The enumerators are ordered so that the later one wins, but for two kinds of pair.
  if (a > b) std::swap(a, b);
  if (a == DType::float16 && b == DType::bfloat16) return DType::float32;
  if (is_signed_integer(a) && is_unsigned_integer(b)) return join_signed_with_unsigned(a, b);
  return b;
}

}  // namespace clkit
