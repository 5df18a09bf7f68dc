#pragma once

#include <clkit/cl/element.hpp>
#include <clkit/cl/image.hpp>

#include <array>
#include <optional>
#include <string_view>

namespace clkit::detail {

/// A pixel as an element: one lane a channel, or one lane in all for a packed type. Empty for a format that
/// clkit does not know, such as one of a later OpenCL version.
std::optional<ElementType> pixel_type(ImageFormat format);

/// The same, but throws TypeError.
ElementType known_pixel_type(std::string_view call, ImageFormat format);

/// The four floats, ints or uints that clEnqueueFillImage takes for `format`.
std::array<std::uint32_t, 4> fill_color(std::string_view call, ImageFormat format, const Color& color);

}  // namespace clkit::detail
