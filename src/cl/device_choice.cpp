#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <tuple>

#include "cl/device_state.hpp"

namespace clkit {
namespace detail {
namespace {

std::string ascii_lower(std::string_view words) {
  std::string lower{words};
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

// Longer numbers are parts of names, as in "4090".
std::optional<std::size_t> parse_device_index(std::string_view digits) {
  std::size_t index = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  if (digits.size() > 2 || error != std::errc{} || stop != digits.data() + digits.size()) return std::nullopt;
  return index;
}

auto device_rank(const CLDevice& handle) {
  const auto device = state_of(handle, "best_device");
  return std::tuple{device->is_usable, device->type == DeviceType::gpu, device->is_discrete,
                    device->type == DeviceType::accelerator, device->compute_units * device->clock_rate};
}

std::optional<CLDevice> best_of(const std::vector<CLDevice>& devices) {
  if (devices.empty()) return std::nullopt;
  return *std::ranges::max_element(devices, {}, device_rank);
}

std::optional<CLDevice> nth_of(const std::vector<CLDevice>& devices, std::optional<std::size_t> index) {
  if (!index || *index >= devices.size()) return std::nullopt;
  return devices[*index];
}

std::optional<CLDevice> match_device(std::vector<CLDevice> devices, const std::string& spec) {
  if (const auto index = parse_device_index(spec)) return nth_of(devices, index);

  const std::size_t colon = spec.find(':');
  const std::string type = spec.substr(0, colon);
  if (type == "cpu" || type == "gpu" || type == "accelerator") {
    std::erase_if(devices, [&](const CLDevice& device) { return to_string(device.type()) != type; });
    if (colon == std::string::npos) return best_of(devices);
    return nth_of(devices, parse_device_index(spec.substr(colon + 1)));
  }

  std::erase_if(devices, [&](const CLDevice& device) {
    return !ascii_lower(device.name() + '\n' + device.platform_name()).contains(spec);
  });
  return best_of(devices);
}

CLDevice choose_device(std::string_view spec, std::string_view asker) {
  const std::vector<CLDevice> devices = list_devices();
  if (const auto device = match_device(devices, ascii_lower(spec))) return *device;

  constexpr std::string_view advice =
      "A GPU needs its vendor's OpenCL driver (on Debian: nvidia-opencl-icd, intel-opencl-icd or "
      "mesa-opencl-icd). PoCL (pocl-opencl-icd) runs on any CPU.";
  if (devices.empty()) throw Error{text("{}: no OpenCL device was found. {}", asker, advice)};
  std::size_t index = 0;
  const std::string found = join(devices, "\n", [&](const CLDevice& device) {
    return text("  {}: {} ({}, {})", index++, device.name(), to_string(device.type()),
                device.platform_name());
  });
  throw Error{text("{}: no device matches '{}'. The devices are:\n{}\n{}", asker, spec, found, advice)};
}

}  // namespace
}  // namespace detail

using namespace detail;

std::vector<CLDevice> list_devices() {
  // Loaders and drivers set themselves up in their first call, and not all of them lock while they do.
  static auto& mutex = *new std::mutex;
  const std::scoped_lock lock{mutex};

  std::vector<cl::Platform> platforms;
  const cl_int code = cl::Platform::get(&platforms);
  if (code != CL_PLATFORM_NOT_FOUND_KHR) check(code, "list_devices");
  std::vector<CLDevice> devices;
  for (const cl::Platform& platform : platforms) {
    // A driver whose hardware is missing must not hide the other platforms.
    std::vector<cl::Device> offered;
    if (platform.getDevices(CL_DEVICE_TYPE_ALL, &offered) != CL_SUCCESS) continue;
    for (const cl::Device& device : offered) devices.push_back(CLDevice::adopt(device()));
  }
  return devices;
}

CLDevice best_device() {
  const char* const spec = std::getenv("CLKIT_DEVICE");
  return spec && *spec != '\0' ? choose_device(spec, "CLKIT_DEVICE") : choose_device("", "best_device");
}

CLDevice select_device(std::string_view spec) { return choose_device(spec, "select_device"); }

}  // namespace clkit
