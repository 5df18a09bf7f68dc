// Mappings: refused, with padded rows, or of shadowed memory.

#include "support/layer/layer.hpp"

namespace clkit::test::layer {
namespace {

struct Rows {
  std::byte* data;
  std::size_t row_pitch = 0, slice_pitch = 0;
};

// Memory that the application gets in the place of the driver's mapping.
struct Proxy {
  Rows real, shown;
  std::array<std::size_t, 3> extent;  // The first is in bytes.
  bool writes;
  std::vector<std::byte> storage;

  void copy(const Rows& from, const Rows& to) const {
    for (std::size_t z = 0; z < extent[2]; ++z) {
      for (std::size_t y = 0; y < extent[1]; ++y) {
        std::memcpy(to.data + z * to.slice_pitch + y * to.row_pitch,
                    from.data + z * from.slice_pitch + y * from.row_pitch, extent[0]);
      }
    }
  }
};

// Guarded by the state's lock.
auto& proxies = *new std::multimap<void*, Proxy>;

void* show(Proxy proxy) {
  proxy.copy(proxy.real, proxy.shown);
  const Locked state;
  ++state->counts.faults_fired;
  void* const shown = proxy.shown.data;
  proxies.emplace(shown, std::move(proxy));
  return shown;
}

template <class Map>
std::byte* try_map(cl_mem memory, const cl_event* event, cl_int* out_code, Map map) {
  cl_int code = admit(memory);
  if (const Locked state; code == CL_SUCCESS && state->faults.refuses_maps) {
    ++state->counts.faults_fired;
    code = CL_MAP_FAILURE;
  }
  void* const data = code == CL_SUCCESS ? map(&code) : nullptr;
  queued(code, event);
  if (out_code) *out_code = code;
  return static_cast<std::byte*>(data);
}

void* map_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, cl_map_flags flags,
                 std::size_t offset, std::size_t size, cl_uint wait_count, const cl_event* waits,
                 cl_event* event, cl_int* out_code) {
  std::byte* const shadowed = locked()->memories.at(memory).shadowed;
  std::byte* const real = try_map(memory, event, out_code, [&](cl_int* code) {
    return next->clEnqueueMapBuffer(queue, memory, shadowed ? CL_TRUE : blocking, flags, offset, size,
                                    wait_count, waits, event, code);
  });
  return real && shadowed ? show({{real}, {shadowed + offset}, {size, 1, 1}, flags != CL_MAP_READ}) : real;
}

void* map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                const std::size_t* origin, const std::size_t* region, std::size_t* row_pitch,
                std::size_t* slice_pitch, cl_uint wait_count, const cl_event* waits, cl_event* event,
                cl_int* out_code) {
  const std::size_t padding = locked()->faults.image_row_padding;
  std::byte* const real = try_map(image, event, out_code, [&](cl_int* code) {
    return next->clEnqueueMapImage(queue, image, padding > 0 ? CL_TRUE : blocking, flags, origin, region,
                                   row_pitch, slice_pitch, wait_count, waits, event, code);
  });
  if (!real || padding == 0) return real;

  std::size_t pixel = 0;
  next->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, nullptr);
  const Rows real_rows{real, *row_pitch, slice_pitch ? *slice_pitch : 0};
  *row_pitch = region[0] * pixel + padding;
  const std::size_t plane = *row_pitch * (region[1] + 1);
  if (real_rows.slice_pitch != 0) *slice_pitch = plane;
  std::vector<std::byte> storage(plane * region[2], std::byte{0xee});
  const Rows shown{storage.data(), *row_pitch, plane};
  return show({real_rows,
               shown,
               {region[0] * pixel, region[1], region[2]},
               flags != CL_MAP_READ,
               std::move(storage)});
}

cl_int unmap(cl_command_queue queue, cl_mem memory, void* data, cl_uint wait_count, const cl_event* waits,
             cl_event* event) {
  if (const cl_int code = admit(memory); code != CL_SUCCESS) return code;
  if (const Locked state; const auto node = proxies.extract(data)) {
    const Proxy& proxy = node.mapped();
    if (proxy.writes) proxy.copy(proxy.shown, proxy.real);
    data = proxy.real.data;
  }
  return queued(next->clEnqueueUnmapMemObject(queue, memory, data, wait_count, waits, event), event);
}

}  // namespace

void install_mappings(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueMapImage = map_image;
  table.clEnqueueUnmapMemObject = unmap;
}

}  // namespace clkit::test::layer
