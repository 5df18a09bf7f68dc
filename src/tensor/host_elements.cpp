#include "tensor/host_elements.hpp"

#include <array>
#include <cstring>

namespace clkit::detail {
namespace {

/// Calls `function` with a zero of the C++ type that holds the bytes of a `dtype`.
template <class F>
void with_element_type(DType dtype, const F& function) {
  const auto one_of = [&](auto... zeros) {
    ((dtype_of<decltype(zeros)> == dtype ? function(zeros) : void()), ...);
  };
  if (dtype == DType::boolean) function(std::uint8_t{});
  one_of(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
         std::uint32_t{}, std::uint64_t{}, half{}, bfloat16{}, float{}, double{});
}

}  // namespace

Scalar element_at(std::span<const std::byte> array, DType dtype, std::size_t i) {
  Scalar value = false;
  with_element_type(dtype, [&](auto element) {
    std::array<std::byte, sizeof element> bytes{};
    std::memcpy(bytes.data(), &array[i * sizeof element], sizeof element);
    value = std::bit_cast<decltype(element)>(bytes);
  });
  return dtype == DType::boolean ? value.rounded_to(dtype) : value;
}

void set_element(std::span<std::byte> array, DType dtype, std::size_t i, const Scalar& value) {
  with_element_type(dtype, [&]<class T>(T element) {
    if constexpr (std::integral<T>) {
      element = static_cast<T>(value.rounded_to(dtype).bits());
    } else {
      element = static_cast<T>(value.to_double());
    }
    std::memcpy(&array[i * sizeof element], &element, sizeof element);
  });
}

void normalize_booleans(std::span<std::byte> array) {
  for (std::byte& element : array) element = static_cast<std::byte>(element != std::byte{0});
}

}  // namespace clkit::detail
