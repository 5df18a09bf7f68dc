#include "cl/device_state.hpp"

namespace clkit {
namespace detail {
namespace {

DeviceType type_from_bits(cl_device_type bits) {
  if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  if ((bits & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  return (bits & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::accelerator : DeviceType::custom;
}

}  // namespace

DeviceState::DeviceState(cl_device_id id) : device(retained<cl::Device>(id)) {
  constexpr std::string_view call = "CLDevice";
  const auto words = [&](cl_device_info what) { return query<std::string>(device, what, call); };
  const auto flag = [&](cl_device_info what) { return query<cl_bool>(device, what, call) != CL_FALSE; };
  const auto number = [&](cl_device_info what) { return query<cl_uint>(device, what, call); };
  const auto wide = [&](cl_device_info what) { return query<cl_ulong>(device, what, call); };

  platform = cl::Platform{query<cl_platform_id>(device, CL_DEVICE_PLATFORM, call)};
  platform_name = query<std::string>(platform, CL_PLATFORM_NAME, call);
  platform_version = query<std::string>(platform, CL_PLATFORM_VERSION, call);
  name = words(CL_DEVICE_NAME);
  vendor = words(CL_DEVICE_VENDOR);
  version = words(CL_DEVICE_VERSION);
  driver_version = words(CL_DRIVER_VERSION);
  extensions = ' ' + words(CL_DEVICE_EXTENSIONS) + ' ';

  const cl_device_type bits = wide(CL_DEVICE_TYPE);
  type = type_from_bits(bits);
  byte_order = flag(CL_DEVICE_ENDIAN_LITTLE) ? std::endian::little : std::endian::big;
  is_usable = flag(CL_DEVICE_AVAILABLE) && flag(CL_DEVICE_COMPILER_AVAILABLE);
  is_discrete = (bits & CL_DEVICE_TYPE_CPU) == 0 && !flag(CL_DEVICE_HOST_UNIFIED_MEMORY);
  has_fp64 = wide(CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  has_images = flag(CL_DEVICE_IMAGE_SUPPORT);
  has_exact_divide = (wide(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;

  compute_units = number(CL_DEVICE_MAX_COMPUTE_UNITS);
  clock_rate = number(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  max_work_group_size = query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, call);
  float_vector_width = number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  local_memory = wide(CL_DEVICE_LOCAL_MEM_SIZE);
  global_memory = wide(CL_DEVICE_GLOBAL_MEM_SIZE);
  global_cache = wide(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  max_allocation = wide(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  max_parameter_size = query<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE, call);
  slice_alignment = number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

}  // namespace detail

using namespace detail;

std::string_view to_string(DeviceType type) {
  constexpr std::array<std::string_view, 4> names{"cpu", "gpu", "accelerator", "custom"};
  return names.at(static_cast<std::size_t>(type));
}

CLDevice CLDevice::adopt(cl_device_id device) {
  check_not_null(device, "CLDevice::adopt");
  return Access::wrap<CLDevice>(std::make_shared<DeviceState>(device));
}

cl_device_id CLDevice::native() const { return state_of(*this, "CLDevice::native")->device(); }

std::string CLDevice::name() const { return state_of(*this, "CLDevice::name")->name; }

std::string CLDevice::vendor() const { return state_of(*this, "CLDevice::vendor")->vendor; }

std::string CLDevice::version() const { return state_of(*this, "CLDevice::version")->version; }

std::string CLDevice::driver_version() const {
  return state_of(*this, "CLDevice::driver_version")->driver_version;
}

std::string CLDevice::platform_name() const {
  return state_of(*this, "CLDevice::platform_name")->platform_name;
}

DeviceType CLDevice::type() const { return state_of(*this, "CLDevice::type")->type; }

bool CLDevice::is_discrete() const { return state_of(*this, "CLDevice::is_discrete")->is_discrete; }

std::endian CLDevice::byte_order() const { return state_of(*this, "CLDevice::byte_order")->byte_order; }

std::size_t CLDevice::compute_units() const {
  return state_of(*this, "CLDevice::compute_units")->compute_units;
}

std::size_t CLDevice::max_work_group_size() const {
  return state_of(*this, "CLDevice::max_work_group_size")->max_work_group_size;
}

std::size_t CLDevice::native_float_vector_width() const {
  return state_of(*this, "CLDevice::native_float_vector_width")->float_vector_width;
}

int CLDevice::compute_capability() const {
  constexpr std::string_view call = "CLDevice::compute_capability";
  if (!supports_extension("cl_nv_device_attribute_query")) return 0;
  const cl::Device device = state_of(*this, call)->device;
  return static_cast<int>(10 * query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, call) +
                          query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, call));
}

std::size_t CLDevice::local_memory_size() const {
  return state_of(*this, "CLDevice::local_memory_size")->local_memory;
}

std::size_t CLDevice::global_memory_size() const {
  return state_of(*this, "CLDevice::global_memory_size")->global_memory;
}

std::size_t CLDevice::global_cache_size() const {
  return state_of(*this, "CLDevice::global_cache_size")->global_cache;
}

std::size_t CLDevice::max_allocation_size() const {
  return state_of(*this, "CLDevice::max_allocation_size")->max_allocation;
}

std::size_t CLDevice::max_parameter_size() const {
  return state_of(*this, "CLDevice::max_parameter_size")->max_parameter_size;
}

std::size_t CLDevice::slice_alignment() const {
  return state_of(*this, "CLDevice::slice_alignment")->slice_alignment;
}

bool CLDevice::supports_fp64() const { return state_of(*this, "CLDevice::supports_fp64")->has_fp64; }

bool CLDevice::supports_images() const { return state_of(*this, "CLDevice::supports_images")->has_images; }

bool CLDevice::supports_correctly_rounded_divide_sqrt() const {
  return state_of(*this, "CLDevice::supports_correctly_rounded_divide_sqrt")->has_exact_divide;
}

bool CLDevice::supports_extension(std::string_view extension) const {
  const auto device = state_of(*this, "CLDevice::supports_extension");
  return !extension.empty() && device->extensions.contains(text(" {} ", extension));
}

}  // namespace clkit
