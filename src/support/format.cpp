#include "support/format.hpp"

namespace clkit::detail {

std::string format_erased(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace clkit::detail
