#pragma once

#include <clkit/cl/element.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace clkit::detail {

/// The OpenCL C name, such as "float4". A struct is named by its size.
std::string name_of(ElementType type);

/// The built-in OpenCL C type of this name. Three lanes take the room of four, as on the host.
std::optional<ElementType> builtin_type(std::string_view name);

/// Whether memory that holds `host` values is right for a kernel or an image that expects `wanted`.
bool holds(ElementType host, ElementType wanted);

}  // namespace clkit::detail
