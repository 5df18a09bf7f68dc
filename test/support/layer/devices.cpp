// False answers about devices.

#include <algorithm>

#include "support/layer/layer.hpp"

namespace clkit::test::layer {
namespace {

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::optional<std::string> false_property(const Faults& faults, cl_device_id device, cl_device_info name) {
  const auto when = [](bool applies, auto value) {
    return applies ? std::optional{bytes_of(value)} : std::nullopt;
  };
  const auto limit = [&](std::optional<std::size_t> value) {
    return when(value.has_value(), value.value_or(0));
  };
  const bool is_gpu = std::ranges::contains(faults.discrete_gpus, device) || poses_as_large_gpu();
  switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return when(poses_as_large_gpu(), cl_uint{large_gpu_compute_units});
    case CL_DEVICE_ENDIAN_LITTLE:
      return when(std::ranges::contains(faults.big_endian_devices, device), cl_bool{CL_FALSE});
    case CL_DEVICE_TYPE:
      return when(is_gpu, cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return when(is_gpu, cl_bool{CL_FALSE});
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return when(faults.hides_fp64, cl_device_fp_config{0});
    case CL_DEVICE_IMAGE_SUPPORT:
      return when(faults.hides_images, cl_bool{CL_FALSE});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return limit(faults.max_work_group_size);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return limit(faults.global_memory_size);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return limit(faults.max_allocation_size);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      return limit(faults.max_parameter_size);
    case CL_DRIVER_VERSION:
      return faults.driver_version ? std::optional{*faults.driver_version + '\0'} : std::nullopt;
    default:
      return std::nullopt;
  }
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* out,
                   std::size_t* out_size) {
  if (const auto value = false_property(locked()->faults, device, name)) {
    ++locked()->counts.faults_fired;
    return answer(value->data(), value->size(), room, out, out_size);
  }
  const cl_int code = next->clGetDeviceInfo(device, name, room, out, out_size);
  if (code == CL_SUCCESS && out != nullptr && name == CL_DEVICE_EXTENSIONS && locked()->faults.hides_fp64) {
    constexpr std::string_view fp64 = "cl_khr_fp64";
    if (char* const found = std::strstr(static_cast<char*>(out), "cl_khr_fp64"))
      std::fill_n(found, fp64.size(), ' ');
  }
  return code;
}

cl_int work_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                       std::size_t room, void* out, std::size_t* out_size) {
  const cl_int code = next->clGetKernelWorkGroupInfo(kernel, device, name, room, out, out_size);
  const auto limit = locked()->faults.max_work_group_size;
  if (code == CL_SUCCESS && out && limit && name == CL_KERNEL_WORK_GROUP_SIZE) {
    auto& size = *static_cast<std::size_t*>(out);
    size = std::min(size, *limit);
  }
  return code;
}

}  // namespace

void install_devices(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = device_info;
  table.clGetKernelWorkGroupInfo = work_group_info;
}

}  // namespace clkit::test::layer
