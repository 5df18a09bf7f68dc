#include "cl/byte_order.hpp"
#include "cl/element_type.hpp"
#include "cl/fill.hpp"

namespace clkit::detail {
namespace {

using Initialize = decltype(AllocationRequest::initialize);

std::shared_ptr<MemoryState> view_of_all(const std::shared_ptr<Allocation>& allocation, ElementType type) {
  return std::make_shared<MemoryState>(allocation, type, 0, allocation->bytes);
}

Place place_of_all(const Command& command, const std::shared_ptr<Allocation>& allocation) {
  return {command.call, view_of_all(allocation, element_type<std::byte>), Whole{}};
}

std::shared_ptr<MemoryState> create_buffer(const NewBuffer& request, Placement placement,
                                           Initialize initialize, void* host = nullptr) {
  const auto context = state_of(request.context, request.call);
  check_convertible(request.call, *context, request.type);
  const auto create = [&](cl_mem_flags flags, cl_int* code) {
    return clCreateBuffer(context->context(), flags, request.count * request.type.size, host, code);
  };
  return view_of_all(allocate(context, {request.call, request.usage, placement, request.count,
                                        request.type.size, create, std::move(initialize)}),
                     request.type);
}

// Frees `owner` when the driver deletes the buffer: after all commands, and after other code's references.
void keep_with(const cl::Memory& buffer, std::shared_ptr<const void> owner, std::string_view call) {
  using Owner = std::shared_ptr<const void>;
  auto* const kept = new Owner{std::move(owner)};
  const cl_int code = clSetMemObjectDestructorCallback(
      buffer(), [](cl_mem, void* erased) { delete static_cast<Owner*>(erased); }, kept);
  if (code != CL_SUCCESS) delete kept;
  check(code, call);
}

void check_viewable(std::string_view call, const Allocation& allocation, std::size_t offset,
                    std::size_t bytes, ElementType type) {
  if (bytes % type.size != 0) {
    throw TypeError{text("{}: {} bytes are not a whole number of {}", call, bytes, name_of(type))};
  }
  if ((allocation.host_address + offset) % type.alignment != 0) {
    throw TypeError{text("{}: {} must be aligned to {} bytes, and the memory at byte {} is not", call,
                         name_of(type), type.alignment, offset)};
  }
  if (allocation.host_address != 0) check_shareable(call, *allocation.context, type);
  check_convertible(call, *allocation.context, type);
}

CLMemory derive_view(const MemoryState& parent, ElementType type, std::size_t offset, std::size_t bytes) {
  auto view = std::make_shared<MemoryState>(parent.allocation, type, offset, bytes);
  view->usage = parent.usage;
  return Access::wrap<CLMemory>(std::move(view));
}

}  // namespace

CLMemory NewBuffer::uninitialized() const {
  return Access::wrap<CLMemory>(create_buffer(*this, Placement::device, {}));
}

CLMemory NewBuffer::zeroed(Placement placement) const {
  return Access::wrap<CLMemory>(create_buffer(*this, placement, [](const auto& allocation, Command& command) {
    // Some drivers store the pattern one copy at a time, so a wide one is faster.
    constexpr std::array<std::byte, 4> zeros{};
    const auto pattern = std::span{zeros}.first(allocation->bytes % zeros.size() == 0 ? zeros.size() : 1);
    await(start_fill(command, place_of_all(command, allocation), pattern), command.call);
  }));
}

CLMemory NewBuffer::copy_of(std::span<const std::byte> values, Placement placement) const {
  return Access::wrap<CLMemory>(
      create_buffer(*this, placement, [&](const auto& allocation, Command& command) {
        const ByteSwap swap{call, type, std::endian::native, *command.queue->device};
        place_of_all(command, allocation)
            .write(command, swap.is_needed() ? swap.applied_to_copy(values).data() : values.data());
      }));
}

CLMemory NewBuffer::wrapping(std::span<std::byte> memory, std::shared_ptr<const void> owner) const {
  check_shareable(call, *state_of(context, call), type);
  auto buffer = create_buffer(*this, Placement::application, {}, memory.data());
  if (!memory.empty()) {
    buffer->allocation->is_borrowed = !owner;
    if (owner) keep_with(buffer->allocation->memory, std::move(owner), call);
  }
  return Access::wrap<CLMemory>(std::move(buffer));
}

CLMemory adopt_buffer(cl_mem buffer, ElementType type) {
  constexpr std::string_view call = "CLBuffer::adopt";
  check_not_null(buffer, call);
  const auto native = retained<cl::Memory>(buffer);
  if (query<cl_mem_object_type>(native, CL_MEM_TYPE, call) != CL_MEM_OBJECT_BUFFER) {
    throw TypeError{text("{}: the memory object is not a buffer", call)};
  }
  auto* const parent = query<cl_mem>(native, CL_MEM_ASSOCIATED_MEMOBJECT, call);
  auto allocation = Allocation::of(parent ? retained<cl::Memory>(parent) : native, call);
  const auto offset = query<std::size_t>(native, CL_MEM_OFFSET, call);
  const auto bytes = query<std::size_t>(native, CL_MEM_SIZE, call);
  check_viewable(call, *allocation, offset, bytes, type);
  auto view = std::make_shared<MemoryState>(std::move(allocation), type, offset, bytes, native);
  view->usage = usage_from(query<cl_mem_flags>(native, CL_MEM_FLAGS, call));
  return Access::wrap<CLMemory>(std::move(view));
}

CLMemory slice_of(const CLMemory& buffer, std::size_t offset, std::size_t count) {
  constexpr std::string_view call = "CLBuffer::slice";
  const Place place{call, state_of(buffer, call), Range{offset, count}};
  return derive_view(*place.memory, place.memory->element, place.origin[0], place.bytes);
}

CLMemory view_as(const CLMemory& buffer, ElementType type) {
  constexpr std::string_view call = "CLBuffer::as";
  const auto view = state_of(buffer, call);
  check_viewable(call, *view->allocation, view->offset, view->bytes, type);
  return derive_view(*view, type, view->offset, view->bytes);
}

CLMemory whole_of(const CLMemory& buffer) {
  return Access::wrap<CLMemory>(
      view_of_all(state_of(buffer, "CLBuffer::whole")->allocation, element_type<std::byte>));
}

std::size_t byte_offset_of(const CLMemory& buffer) {
  return state_of(buffer, "CLBuffer::byte_offset")->offset;
}

}  // namespace clkit::detail
