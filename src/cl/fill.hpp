#pragma once

#include "cl/place.hpp"

namespace clkit::detail {

/// Repeats `pattern` over a range of a buffer, whose size is a multiple of the pattern's.
cl::Event start_fill(Command& command, const Place& place, std::span<const std::byte> pattern);

}  // namespace clkit::detail
