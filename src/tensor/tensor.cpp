#include <clkit/error.hpp>
#include <clkit/tensor/tensor.hpp>

#include "tensor/host_elements.hpp"
#include "tensor/trace.hpp"

namespace clkit {

using detail::TensorAccess;
using detail::text;

Shape Tensor::shape() const { return TensorAccess::open(*this, "Tensor::shape")->type.shape; }

DType Tensor::dtype() const { return TensorAccess::open(*this, "Tensor::dtype")->type.dtype; }

Device Tensor::device() const {
  return TensorAccess::device(TensorAccess::open(*this, "Tensor::device")->device);
}

Tensor Tensor::launch() const {
  constexpr std::string_view call = "Tensor::launch";
  detail::TensorState& state = *TensorAccess::open(*this, call);
  if (const detail::TensorState::Pending expression = state.pending()) state.launch(expression);
  return *this;
}

Tensor Tensor::block_until_ready() const {
  constexpr std::string_view call = "Tensor::block_until_ready";
  detail::readable_storage(*this, call)->await(call);
  return *this;
}

Tensor Tensor::to(const Device& device) const {
  constexpr std::string_view call = "Tensor::to";
  const detail::StatePtr& state = TensorAccess::open(*this, call);
  const runtime::DevicePtr& target = TensorAccess::state(device);
  if (state->device == target) return *this;
  const runtime::StoragePtr source = detail::readable_storage(*this, call);
  return TensorAccess::make(target, state->type, source->copy_to(target, call, state->type.bytes()));
}

void Tensor::close() const noexcept {
  if (state_) state_->replace(detail::TensorState::Closed::by_call);
}

bool Tensor::is_closed() const noexcept { return !state_ || state_->is_closed(); }

std::size_t Tensor::readable_size(std::string_view call) const {
  // Launching first lets the device work while the host prepares its memory.
  static_cast<void>(detail::readable_storage(*this, call));
  return state_->type.shape.count();
}

void Tensor::read(std::string_view call, DType dtype, std::span<std::byte> to) const {
  const graph::Type& type = TensorAccess::open(*this, call)->type;
  const std::size_t count = type.shape.count();
  if (to.size() != count * size_of(dtype)) {
    throw ShapeError(
        text("{}: {} has {} elements, not {}", call, to_string(type), count, to.size() / size_of(dtype)));
  }
  const bool widens = is_floating(type.dtype) && result_type(type.dtype, dtype) == dtype;
  if (dtype != type.dtype && !widens && (is_floating(type.dtype) || !is_integer(dtype))) {
    throw TypeError(text("{}: {} cannot be read as {}; convert it with astype()", call, to_string(type),
                         to_string(dtype)));
  }
  const runtime::StoragePtr storage = detail::readable_storage(*this, call);
  if (dtype == type.dtype) {
    storage->download(call, to);
    if (dtype == DType::boolean) detail::normalize_booleans(to);
    return;
  }
  std::vector<std::byte> stored(type.bytes());
  storage->download(call, stored);
  if (type.dtype == DType::boolean) detail::normalize_booleans(stored);
  if (const std::optional<std::size_t> misfit = detail::convert_elements(stored, type.dtype, to, dtype)) {
    throw RangeError(text("{}: element {} is {}, which does not fit {}", call, *misfit,
                          to_string(detail::element_at(stored, type.dtype, *misfit)), to_string(dtype)));
  }
}

}  // namespace clkit
