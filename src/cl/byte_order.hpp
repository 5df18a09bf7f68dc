#pragma once

#include "cl/context_state.hpp"

namespace clkit::detail {

/// Throws ByteOrderError unless the host can convert values of `type` for all the context's devices.
void check_convertible(std::string_view call, const ContextState& context, ElementType type);

/// Throws ByteOrderError unless the context's devices can use host values of `type` as they are.
void check_shareable(std::string_view call, const ContextState& context, ElementType type);

/// Turns values of one type from one byte order to another.
class ByteSwap {
 public:
  /// Throws ByteOrderError for a struct, if the orders differ.
  ByteSwap(std::string_view call, ElementType type, std::endian host_order, const DeviceState& device);

  bool is_needed() const { return width_ > 1; }
  void apply(std::span<std::byte> values) const;
  std::vector<std::byte> applied_to_copy(std::span<const std::byte> values) const;

 private:
  std::size_t width_;
};

}  // namespace clkit::detail
