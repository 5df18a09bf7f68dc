#include <cstring>
#include <new>

#include "cl/byte_order.hpp"
#include "cl/place.hpp"

namespace clkit {
namespace detail {
namespace {

cl_map_flags native_map_flags(MapFlags flags) {
  constexpr std::array<cl_map_flags, 4> natives{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                                CL_MAP_WRITE_INVALIDATE_REGION};
  return natives.at(static_cast<std::size_t>(flags));
}

struct AlignedDelete {
  std::align_val_t alignment;
  void operator()(std::byte* bytes) const { ::operator delete(bytes, alignment); }
};

class MappingState {
 public:
  static constexpr std::string_view noun = "mapping";

  MappingState(const Request& request, ElementType type, MapFlags flags)
      : place_(request, type),
        command_(request.call, request.queue, request.after),
        swap_(request.call, place_.memory->element, std::endian::native, *command_.queue->device),
        flags_(flags),
        entry_{place_.memory->allocation.get(), place_.origin, place_.extent,
               flags == MapFlags::read ? Touch::read : Touch::write},
        copy_(nullptr, {std::align_val_t{type.alignment}}) {
    place_.memory->allocation->use_on(request.call, *command_.queue);
    if (place_.bytes > 0) mappings().open(request.call, entry_);
  }

  MappingState(const MappingState&) = delete;
  MappingState& operator=(const MappingState&) = delete;

  ~MappingState() {
    command_.queue->run_deferring_errors([&] { write_back(); });
    mappings().close(entry_);
  }

  MappedLayout open(MapFallback fallback) {
    command_.queue->after_wait();
    if (place_.bytes == 0) return {};
    const std::string refusal =
        swap_.is_needed() ? "the device has another byte order than the host" : try_map();
    if (refusal.empty()) return layout_;
    if (fallback == MapFallback::never) {
      throw MapFailure{text("{}: {} bytes cannot be mapped, and MapFallback::never rules out a copy ({})",
                            command_.call, place_.bytes, refusal)};
    }
    read_copy();
    return layout_;
  }

  // Waits, so that the values are there for every queue and an error is not missed.
  void write_back() {
    std::byte* const data = std::exchange(layout_.data, nullptr);
    if (!data) return;
    const Command command{"Mapping::unmap", command_.queue};
    if (!layout_.is_fallback) {
      const auto unmap = [&](cl_command_queue queue, auto... events) {
        return clEnqueueUnmapMemObject(queue, place_.native(), data, events...);
      };
      await(command.start(place_.bytes, unmap), command.call);
    } else if (flags_ != MapFlags::read) {
      swap_.apply({data, place_.bytes});
      place_.write(command, data);
    }
  }

 private:
  OpenMappings& mappings() const { return place_.memory->allocation->context->mappings; }

  MappedLayout packed_layout() const {
    const std::size_t row = place_.row_bytes();
    return {nullptr, row, place_.extent[1], place_.extent[2], row, row * place_.extent[1]};
  }

  // Returns why the driver refused, or nothing.
  std::string try_map() {
    MappedLayout layout = packed_layout();
    const auto map = [&](cl_command_queue queue, auto... events) {
      cl_int code = CL_SUCCESS;
      const cl_map_flags flags = native_map_flags(flags_);
      layout.data = static_cast<std::byte*>(
          place_.memory->image ? clEnqueueMapImage(queue, place_.native(), CL_TRUE, flags,
                                                   place_.origin.data(), place_.extent.data(),
                                                   &layout.row_pitch, &layout.slice_pitch, events..., &code)
                               : clEnqueueMapBuffer(queue, place_.native(), CL_TRUE, flags, place_.origin[0],
                                                    place_.bytes, events..., &code));
      return code;
    };
    try {
      await(command_.start(place_.bytes, map), command_.call);
    } catch (const OutOfMemory& error) {
      return error.what();
    } catch (const CLError& error) {
      if (error.code() != CL_MAP_FAILURE) throw;
      return error.what();
    }
    layout_ = layout;
    if (entry_.allocation->is_driver_host_memory) mappings().set_pinned(entry_, {layout.data, place_.bytes});
    return {};
  }

  void read_copy() {
    copy_.reset(
        static_cast<std::byte*>(::operator new(place_.bytes, copy_.get_deleter().alignment, std::nothrow)));
    if (!copy_)
      throw OutOfMemory{text("{}: the host has no room for a copy of {} bytes", command_.call, place_.bytes)};
    if (flags_ == MapFlags::write_discard) {
      command_.await_turn();
      std::memset(copy_.get(), 0, place_.bytes);
    } else {
      place_.read(command_, copy_.get());
      swap_.apply({copy_.get(), place_.bytes});
    }
    layout_ = packed_layout();
    layout_.data = copy_.get();
    layout_.is_fallback = true;
  }

  Place place_;
  Command command_;
  ByteSwap swap_;
  MapFlags flags_;
  OpenMappings::Entry entry_;
  std::unique_ptr<std::byte, AlignedDelete> copy_;
  MappedLayout layout_;
};

}  // namespace

void throw_bad_index(const char* call, std::size_t index, std::size_t size) {
  throw RangeError{text("{}: index {} is outside a mapping of {}", call, index, size)};
}

}  // namespace detail

using namespace detail;

MappingGuard::MappingGuard(const Request& request, ElementType type, MapFlags flags, MapFallback fallback) {
  auto state = std::make_shared<MappingState>(request, type, flags);
  layout_ = state->open(fallback);
  state_ = Access::wrap(std::move(state));
}

void MappingGuard::unmap() {
  if (state_.is_released()) return;
  layout_ = {.is_fallback = layout_.is_fallback};
  const CLHandle state = std::move(state_);
  Access::pin<MappingState>(state, "Mapping::unmap")->write_back();
}

}  // namespace clkit
