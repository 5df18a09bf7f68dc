#pragma once

#include "cl/memory_state.hpp"

namespace clkit::detail {

/// A checked part of a buffer or an image, in the driver's terms: bytes of the allocation, or pixels. This is
/// where the three families of OpenCL transfer calls become one. Host memory is always packed.
struct Place {
  enum class Shape { range, rect, image };

  /// Throws RangeError if `part` leaves the memory.
  Place(std::string_view call, std::shared_ptr<MemoryState> view, const Part& part);

  /// The place of a request whose host values have `type`. Throws TypeError if that does not suit an image.
  Place(const Request& request, ElementType type);

  cl_mem native() const { return memory->allocation->memory(); }
  std::size_t row_bytes() const {
    return shape == Shape::image ? extent[0] * memory->element.size : extent[0];
  }

  /// These return when the transfer is done.
  void read(const Command& command, std::byte* to) const;
  void write(const Command& command, const std::byte* from) const;

  cl::Event start_read(const Command& command, std::byte* to) const;
  cl::Event start_write(const Command& command, const std::byte* from) const;

  std::shared_ptr<MemoryState> memory;
  Shape shape = Shape::range;
  Size3 origin{}, extent{};
  std::size_t row_pitch = 0, slice_pitch = 0;
  std::size_t bytes = 0;
};

/// Throws TypeError unless values of `type` can stand for the image's pixels.
void check_pixel_type(std::string_view call, const MemoryState& image, ElementType type);

}  // namespace clkit::detail
