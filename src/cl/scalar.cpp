#include "cl/scalar.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>
#include <variant>

#include "cl/element_type.hpp"
#include "cl/errors.hpp"

namespace clkit::detail {
namespace {

using WideNumber = std::variant<std::int64_t, std::uint64_t, double>;

// Calls `use` with a zero of the C++ type that `type` stands for.
template <class Use>
auto with_number_type(ElementType type, Use use) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    return type.size == 1 ? use(one) : type.size == 2 ? use(two) : type.size == 4 ? use(four) : use(eight);
  };
  if (type.encoding == Encoding::signed_integer) {
    return by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  }
  if (type.encoding == Encoding::unsigned_integer) {
    return by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  }
  return type.encoding == Encoding::floating ? by_size(half{}, half{}, float{}, double{}) : use(bfloat16{});
}

WideNumber widen(const std::byte* bytes, ElementType type) {
  return with_number_type(type, [&]<class T>(T value) -> WideNumber {
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    using Integer = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<std::conditional_t<std::is_integral_v<T>, Integer, double>>(value);
  });
}

template <class To, class From>
std::optional<To> narrow(From value) {
  if constexpr (!std::is_integral_v<To>) {
    using Through = std::conditional_t<std::is_floating_point_v<To>, To, double>;
    const To rounded{static_cast<Through>(value)};
    if (std::isinf(static_cast<double>(rounded)) && !std::isinf(static_cast<double>(value)))
      return std::nullopt;
    return rounded;
  } else if constexpr (std::is_integral_v<From>) {
    return std::in_range<To>(value) ? std::optional{static_cast<To>(value)} : std::nullopt;
  } else {
    using Limits = std::numeric_limits<To>;
    const bool fits = value >= static_cast<double>(Limits::min()) && value < std::ldexp(1.0, Limits::digits);
    return fits && value == std::trunc(value) ? std::optional{static_cast<To>(value)} : std::nullopt;
  }
}

}  // namespace

std::array<std::byte, 8> convert_number(std::string_view call, const std::byte* value, ElementType from,
                                        ElementType to, std::string_view expected) {
  const WideNumber number = widen(value, from);
  std::array<std::byte, 8> bytes{};
  const bool fits = with_number_type(to, [&]<class To>(To) {
    const auto result = std::visit([](auto wide) { return narrow<To>(wide); }, number);
    if (result) std::memcpy(bytes.data(), &*result, sizeof(To));
    return result.has_value();
  });
  if (fits) return bytes;

  const std::string message = std::visit(
      [&](auto wide) {
        return text("{}: expected {}, got the {} {}, which does not fit", call, expected, name_of(from),
                    wide);
      },
      number);
  const double* const real = std::get_if<double>(&number);
  if (real && *real != std::trunc(*real)) throw TypeError{message};
  throw RangeError{message};
}

}  // namespace clkit::detail
