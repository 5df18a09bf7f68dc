#include <algorithm>

#include "cl/byte_order.hpp"
#include "cl/pixel_format.hpp"
#include "cl/place.hpp"

namespace clkit {
namespace detail {
namespace {

Region bounds_of(const ImageShape& shape) {
  return {.width = shape.extent[0], .height = shape.extent[1], .depth = shape.extent[2]};
}

ImageFormat from_native(const cl_image_format& format) {
  return {ChannelOrder{format.image_channel_order}, ChannelType{format.image_channel_data_type}};
}

bool has_images(const ContextState& context) {
  return std::ranges::all_of(context.devices, &DeviceState::has_images);
}

void check_has_images(std::string_view call, const ContextState& context) {
  for (const auto& device : context.devices) {
    if (!device->has_images) throw Error{text("{}: '{}' does not support images", call, device->name)};
  }
}

std::vector<ImageFormat> image_formats(std::string_view call, const ContextState& context, Usage usage,
                                       ImageKind kind) {
  if (!has_images(context)) return {};
  std::vector<cl::ImageFormat> natives;
  check(context.context.getSupportedImageFormats(usage_flags(usage), static_cast<cl_mem_object_type>(kind),
                                                 &natives),
        call);
  std::vector<ImageFormat> formats;
  for (const cl_image_format& native : natives) {
    if (pixel_type(from_native(native))) formats.push_back(from_native(native));
  }
  return formats;
}

void check_image_extent(std::string_view call, const DeviceState& device, const ImageShape& shape) {
  const auto most = [&](cl_device_info what) { return query<std::size_t>(device.device, what, call); };
  const Size3 limit = shape.kind == ImageKind::image2d
                          ? Size3{most(CL_DEVICE_IMAGE2D_MAX_WIDTH), most(CL_DEVICE_IMAGE2D_MAX_HEIGHT), 1}
                          : Size3{most(CL_DEVICE_IMAGE3D_MAX_WIDTH), most(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                                  most(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
  const Size3& size = shape.extent;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (size[axis] >= 1 && size[axis] <= limit[axis]) continue;
    throw RangeError{text("{}: an image on '{}' has from 1 x 1 x 1 to {} x {} x {} pixels, not {} x {} x {}",
                          call, device.name, limit[0], limit[1], limit[2], size[0], size[1], size[2])};
  }
}

cl::Event start_image_fill(const Command& command, const Place& place, const Color& color) {
  const auto bits = fill_color(command.call, place.memory->image->format, color);
  if (place.bytes == 0) return command.start_nothing();
  return command.start(place.bytes, [&](cl_command_queue queue, auto... events) {
    return clEnqueueFillImage(queue, place.native(), bits.data(), place.origin.data(), place.extent.data(),
                              events...);
  });
}

std::shared_ptr<MemoryState> new_image(const CLContext& handle, Usage usage, Placement placement,
                                       const ImageShape& shape) {
  const char* const call =
      placement == Placement::device ? "CLContext::create_image" : "CLContext::create_host_image";
  const auto context = state_of(handle, call);
  check_has_images(call, *context);
  for (const auto& device : context->devices) check_image_extent(call, *device, shape);
  const std::vector<ImageFormat> formats = image_formats(call, *context, usage, shape.kind);
  if (std::ranges::find(formats, shape.format) == formats.end()) {
    throw TypeError{text("{}: '{}' has no such images of {}. It has: {}", call,
                         context->devices.front()->name, to_string(shape.format),
                         join(formats, ", ", [](auto each) { return to_string(each); }))};
  }
  const ElementType pixel = known_pixel_type(call, shape.format);
  check_convertible(call, *context, pixel);

  const auto create = [&](cl_mem_flags flags, cl_int* code) {
    const cl_image_format format{static_cast<cl_channel_order>(shape.format.order),
                                 static_cast<cl_channel_type>(shape.format.type)};
    cl_image_desc description{};
    description.image_type = static_cast<cl_mem_object_type>(shape.kind);
    description.image_width = shape.extent[0];
    description.image_height = shape.extent[1];
    description.image_depth = shape.extent[2];
    return clCreateImage(context->context(), flags, &format, &description, nullptr, code);
  };
  std::shared_ptr<MemoryState> image;
  const auto zero = [&](const std::shared_ptr<Allocation>& allocation, Command& command) {
    auto view = std::make_shared<MemoryState>(allocation, pixel, shape);
    await(start_image_fill(command, {call, view, bounds_of(shape)}, {}), call);
    image = std::move(view);
  };
  const std::size_t pixels = shape.extent[0] * shape.extent[1] * shape.extent[2];
  allocate(context, {call, usage, placement, pixels, pixel.size, create, zero});
  return image;
}

std::shared_ptr<MemoryState> adopt_image(std::string_view call, cl_mem image, ImageKind kind) {
  check_not_null(image, call);
  const auto native = retained<cl::Memory>(image);
  if (query<cl_mem_object_type>(native, CL_MEM_TYPE, call) != static_cast<cl_mem_object_type>(kind)) {
    throw TypeError{text("{}: the memory object is not an image of this kind", call)};
  }
  const auto info = [&]<class T>(cl_image_info what, T value) {
    check(clGetImageInfo(image, what, sizeof value, &value, nullptr), call);
    return value;
  };
  const auto side = [&](cl_image_info what) { return std::max<std::size_t>(info(what, std::size_t{}), 1); };
  const ImageShape shape{kind,
                         from_native(info(CL_IMAGE_FORMAT, cl_image_format{})),
                         {side(CL_IMAGE_WIDTH), side(CL_IMAGE_HEIGHT), side(CL_IMAGE_DEPTH)}};
  const ElementType pixel = known_pixel_type(call, shape.format);
  auto allocation = Allocation::of(native, call);
  check_convertible(call, *allocation->context, pixel);
  return std::make_shared<MemoryState>(std::move(allocation), pixel, shape);
}

}  // namespace
}  // namespace detail

using namespace detail;

std::vector<ImageFormat> CLContext::supported_image_formats(Usage usage, ImageKind kind) const {
  constexpr std::string_view call = "CLContext::supported_image_formats";
  return image_formats(call, *state_of(*this, call), usage, kind);
}

CLImage2D CLContext::create_image(Usage usage, ImageFormat format, std::size_t width,
                                  std::size_t height) const {
  return Access::wrap<CLImage2D>(
      new_image(*this, usage, Placement::device, {ImageKind::image2d, format, {width, height, 1}}));
}

CLImage3D CLContext::create_image(Usage usage, ImageFormat format, std::size_t width, std::size_t height,
                                  std::size_t depth) const {
  return Access::wrap<CLImage3D>(
      new_image(*this, usage, Placement::device, {ImageKind::image3d, format, {width, height, depth}}));
}

CLImage2D CLContext::create_host_image(Usage usage, ImageFormat format, std::size_t width,
                                       std::size_t height) const {
  return Access::wrap<CLImage2D>(
      new_image(*this, usage, Placement::driver_host, {ImageKind::image2d, format, {width, height, 1}}));
}

CLImage3D CLContext::create_host_image(Usage usage, ImageFormat format, std::size_t width, std::size_t height,
                                       std::size_t depth) const {
  return Access::wrap<CLImage3D>(
      new_image(*this, usage, Placement::driver_host, {ImageKind::image3d, format, {width, height, depth}}));
}

CLImage2D CLImage2D::adopt(cl_mem image) {
  return Access::wrap<CLImage2D>(adopt_image("CLImage2D::adopt", image, ImageKind::image2d));
}

CLImage3D CLImage3D::adopt(cl_mem image) {
  return Access::wrap<CLImage3D>(adopt_image("CLImage3D::adopt", image, ImageKind::image3d));
}

ImageFormat CLImage::format() const { return state_of(*this, "CLImage::format")->image->format; }

Region CLImage::bounds() const { return bounds_of(*state_of(*this, "CLImage::bounds")->image); }

CLEvent CLImage::fill(const CLQueue& queue, const Region& region, const Color& color, WaitList after) const {
  const Command command{"CLImage::fill", queue, after};
  const Place place{command.call, state_of(*this, command.call), region};
  place.memory->allocation->admit(command.call, *command.queue, Touch::write);
  return command.publish(start_image_fill(command, place, color));
}

}  // namespace clkit
