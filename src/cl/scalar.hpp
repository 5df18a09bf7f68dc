#pragma once

#include <clkit/cl/element.hpp>

#include <array>
#include <string_view>

namespace clkit::detail {

/// Whether `type` is one integer or floating-point number.
inline bool is_number(ElementType type) {
  return type.lanes == 1 && type.encoding != Encoding::opaque && type.size <= 8;
}

/// Converts a number for a parameter of another type, which `expected` names. A floating-point result is
/// rounded. Throws TypeError for a fraction to an integer, and RangeError for a value that is too large.
std::array<std::byte, 8> convert_number(std::string_view call, const std::byte* value, ElementType from,
                                        ElementType to, std::string_view expected);

}  // namespace clkit::detail
