#include "cl/element_type.hpp"

#include <array>

#include "support/format.hpp"

namespace clkit::detail {
namespace {

struct NamedScalar {
  std::string_view name;
  ElementType type;
};

constexpr std::array<NamedScalar, 11> builtin_scalars{{
    {"char", element_type<std::int8_t>},
    {"uchar", element_type<std::uint8_t>},
    {"short", element_type<std::int16_t>},
    {"ushort", element_type<std::uint16_t>},
    {"int", element_type<std::int32_t>},
    {"uint", element_type<std::uint32_t>},
    {"long", element_type<std::int64_t>},
    {"ulong", element_type<std::uint64_t>},
    {"half", element_type<half>},
    {"float", element_type<float>},
    {"double", element_type<double>},
}};

}  // namespace

std::string name_of(ElementType type) {
  if (type.encoding == Encoding::brain_floating) return "bfloat16";
  for (const auto& [name, scalar] : builtin_scalars) {
    if (scalar.encoding != type.encoding || scalar.size != type.component_size()) continue;
    return type.lanes == 1 ? std::string{name} : text("{}{}", name, type.lanes);
  }
  return text("struct of {} bytes", type.size);
}

std::optional<ElementType> builtin_type(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::uint8_t>, 6> widths{
      {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}}};
  for (const auto& [stem, scalar] : builtin_scalars) {
    if (!name.starts_with(stem)) continue;
    for (const auto& [suffix, lanes] : widths) {
      const std::uint32_t size = scalar.size * lanes;
      if (name.substr(stem.size()) != suffix) continue;
      return ElementType{scalar.encoding, lanes, static_cast<std::uint16_t>(size), size};
    }
  }
  return std::nullopt;
}

bool holds(ElementType host, ElementType wanted) {
  if (host.size != wanted.size || host.lanes != wanted.lanes) return false;
  if (host.encoding == wanted.encoding) return true;
  // The C API's cl_half is a ushort, and kernels have no other name for bfloat16.
  return (wanted.encoding == Encoding::floating && wanted.component_size() == 2 &&
          host.encoding == Encoding::unsigned_integer) ||
         (wanted.encoding == Encoding::unsigned_integer && host.encoding == Encoding::brain_floating);
}

}  // namespace clkit::detail
