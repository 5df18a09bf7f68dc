#include <clkit/error.hpp>
#include <clkit/tensor/sharing.hpp>

#include "tensor/trace.hpp"

namespace clkit::detail {

Tensor from_bytes(const CLQueue& queue, const CLBuffer<std::byte>& bytes, DType dtype, const Shape& shape) {
  constexpr std::string_view call = "from_buffer";
  graph::check_extents(call, shape);
  const graph::Type type{dtype, shape};
  if (type.bytes() != bytes.size()) {
    throw ShapeError(text("{}: {} has {} elements, and the buffer {}", call, to_string(type), shape.count(),
                          bytes.size() / size_of(dtype)));
  }
  if (bytes.usage() == Usage::output) {
    throw Error(
        text("{}: kernels may not read a buffer of Usage::output; create it with Usage::input_output", call));
  }
  if (bytes.context() != queue.context())
    throw Error(text("{}: the buffer and the queue are of different contexts", call));

  runtime::DevicePtr device = runtime::DeviceState::of(call, queue);
  runtime::share_queue(device, queue);
  auto storage = std::make_shared<runtime::Storage>(device, bytes.whole(), bytes.byte_offset());
  return TensorAccess::make(device, type, std::move(storage));
}

CLBuffer<std::byte> to_bytes(const Tensor& tensor, DType dtype) {
  constexpr std::string_view call = "to_buffer";
  TensorState& state = *TensorAccess::open(tensor, call);
  if (state.type.dtype != dtype) {
    throw TypeError(text("{}: {} is not a buffer of {}; convert it with astype()", call,
                         to_string(state.type), to_string(dtype)));
  }
  runtime::StoragePtr storage = readable_storage(tensor, call);
  storage->throw_if_spoiled(call);
  // The tensor and this function hold two references. Any other must not see the application's writes.
  const auto has_other_readers = [&] { return !storage->is_shared() && storage.use_count() > 2; };
  if (has_other_readers()) launch_pending(*state.device, storage.get());
  if (has_other_readers()) {
    storage = storage->copy(call, state.type.bytes());
    state.replace(storage);
  }
  return storage->share(state.type.bytes());
}

}  // namespace clkit::detail
