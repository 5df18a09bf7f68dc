#pragma once

#include <format>
#include <string>

namespace clkit::detail {

/// std::vformat, compiled once: it would otherwise add seconds to every file that builds a message.
std::string format_erased(std::string_view pattern, std::format_args arguments);

/// std::format, for numbers and strings. The result does not depend on the locale.
template <class... Args>
std::string text(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_erased(pattern.get(), std::make_format_args(arguments...));
}

}  // namespace clkit::detail
