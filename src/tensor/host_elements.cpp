#include "tensor/host_elements.hpp"

#include <array>
#include <cstring>

#include "graph/element_type.hpp"

namespace clkit::detail {

Scalar element_at(std::span<const std::byte> array, DType dtype, std::size_t i) {
  Scalar value = false;
  graph::with_element_type(dtype, [&](auto element) {
    std::array<std::byte, sizeof element> bytes{};
    std::memcpy(bytes.data(), &array[i * sizeof element], sizeof element);
    value = std::bit_cast<decltype(element)>(bytes);
  });
  return dtype == DType::boolean ? value.rounded_to(dtype) : value;
}

void set_element(std::span<std::byte> array, DType dtype, std::size_t i, const Scalar& value) {
  graph::with_element_type(dtype, [&]<class T>(T element) {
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
