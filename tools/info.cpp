// clkit-info: what OpenCL offers on this machine, what clkit chooses, and whether that works.

#include <clkit/cl.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace {

using namespace clkit;

const char* yes_or_no(bool answer) { return answer ? "yes" : "no"; }

void print_device(std::size_t index, const CLDevice& device) {
  std::cout << "  device " << index << ": " << device.name() << '\n'
            << "    type:       " << to_string(device.type())
            << (device.is_discrete() ? ", discrete, " : ", ") << device.compute_units()
            << " compute units, work-groups of up to " << device.max_work_group_size() << '\n'
            << "    version:    " << device.version() << ", driver " << device.driver_version() << '\n'
            << "    byte order: " << (device.byte_order() == std::endian::little ? "little" : "big")
            << "-endian\n"
            << "    memory:     " << (device.global_memory_size() >> 20) << " MiB, buffers of up to "
            << (device.max_allocation_size() >> 20) << " MiB, " << (device.local_memory_size() >> 10)
            << " KiB local\n"
            << "    images:     " << yes_or_no(device.supports_images()) << '\n'
            << "    fp64:       " << yes_or_no(device.supports_fp64()) << '\n';
}

std::string platform_name(cl_platform_id platform) {
  std::size_t size = 0;
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, nullptr, &size);
  std::vector<char> name(size + 1);
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, name.data(), nullptr);
  return name.data();
}

// Asks the loader, because a platform without devices is often the very thing to see.
void print_platforms(const std::vector<CLDevice>& devices) {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) clGetPlatformIDs(count, platforms.data(), nullptr);
  std::size_t index = 0;
  for (cl_platform_id platform : platforms) {
    cl_uint offered = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &offered);
    std::cout << "platform: " << platform_name(platform) << (offered == 0 ? " (no devices)\n" : "\n");
    for (; offered > 0; --offered, ++index) print_device(index, devices.at(index));
  }
}

std::string reason_for_choice(std::size_t device_count) {
  const char* const spec = std::getenv("CLKIT_DEVICE");
  if (spec && *spec != '\0') return std::string{"CLKIT_DEVICE is '"} + spec + "'";
  if (device_count == 1) return "it is the only one";
  return "it ranks first: discrete GPU, other GPU, accelerator, CPU, then compute units times clock rate";
}

void self_test(const CLDevice& device) {
  const CLContext context = create_context({device});
  const CLQueue queue = context.create_queue();
  const auto values = context.create_buffer(Usage::input_output, std::vector{1, 2, 3});
  const CLProgram program = context.create_program(
      "kernel void square(global int* x) { x[get_global_id(0)] *= x[get_global_id(0)]; }",
      {.cache = DiskCache::off});
  program.kernel("square")(queue, {values.size()}, values).wait();
  const std::vector expected{1, 4, 9};
  if (values.read(queue) != expected || !std::ranges::equal(values.map(queue, MapFlags::read), expected)) {
    throw Error{"self-test: the kernel gave wrong values"};
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) {
    std::cout << "usage: clkit-info\n\nLists the OpenCL devices, and tests the one that clkit chooses.\n"
                 "CLKIT_DEVICE chooses another: cpu, gpu, gpu:1, an index, or a part of its name.\n";
    return std::string_view{argv[1]} == "--help" ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  const std::vector<CLDevice> devices = list_devices();
  print_platforms(devices);
  std::cout << "cache folder: " << cache_folder().value_or("none, so the cache is off").string() << '\n';
  const CLDevice chosen = best_device();
  std::cout << "chosen: device " << std::ranges::find(devices, chosen) - devices.begin() << ", "
            << chosen.name() << ", because " << reason_for_choice(devices.size()) << '\n'
            << std::flush;
  self_test(chosen);
  std::cout << "self-test: passed (build, upload, launch, read, map)\n";
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
