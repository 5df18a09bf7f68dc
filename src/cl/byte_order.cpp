#include "cl/byte_order.hpp"

#include <algorithm>

#include "cl/element_type.hpp"

namespace clkit::detail {
namespace {

std::string_view order_name(std::endian order) {
  return order == std::endian::little ? "little-endian" : "big-endian";
}

[[noreturn]] void throw_byte_order(std::string_view call, const ContextState& context, ElementType type,
                                   std::string_view problem) {
  const std::string devices = join(context.devices, ", ", [](const auto& device) {
    return text("'{}' is {}", device->name, order_name(device->byte_order));
  });
  throw ByteOrderError{text("{}: {} ({}): the host is {}, {}. A buffer of bytes would be allowed", call,
                            problem, name_of(type), order_name(std::endian::native), devices)};
}

}  // namespace

void check_convertible(std::string_view call, const ContextState& context, ElementType type) {
  if (type.component_size() == 1 || context.byte_order == std::endian::native) return;
  if (!context.byte_order) throw_byte_order(call, context, type, "no one byte order suits all the devices");
  if (type.encoding == Encoding::opaque) {
    throw_byte_order(call, context, type, "a layout that is not known cannot be converted");
  }
}

void check_shareable(std::string_view call, const ContextState& context, ElementType type) {
  if (type.component_size() == 1 || context.byte_order == std::endian::native) return;
  throw_byte_order(call, context, type, "host memory that is not copied cannot be converted");
}

ByteSwap::ByteSwap(std::string_view call, ElementType type, std::endian host_order, const DeviceState& device)
    : width_(host_order == device.byte_order ? 1 : type.component_size()) {
  if (is_needed() && type.encoding == Encoding::opaque) {
    throw ByteOrderError{text("{}: a {} {} cannot be converted for '{}', which is {}", call,
                              order_name(host_order), name_of(type), device.name,
                              order_name(device.byte_order))};
  }
}

void ByteSwap::apply(std::span<std::byte> values) const {
  if (!is_needed()) return;
  for (std::size_t i = 0; i < values.size(); i += width_) std::ranges::reverse(values.subspan(i, width_));
}

std::vector<std::byte> ByteSwap::applied_to_copy(std::span<const std::byte> values) const {
  std::vector<std::byte> copy(values.begin(), values.end());
  apply(copy);
  return copy;
}

}  // namespace clkit::detail
