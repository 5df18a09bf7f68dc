#define DOCTEST_CONFIG_IMPLEMENT
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <clkit/cl/device.hpp>

#include <cstdlib>
#include <iostream>
#include <sstream>

#include "support/checks.hpp"
#include "support/faults.hpp"

namespace {

// The loader opens the file that this program is linked with, so both see one state.
void request_fault_layer() {
  Dl_info layer{};
  dladdr(dlsym(RTLD_DEFAULT, "clInitLayer"), &layer);
  setenv("OPENCL_LAYERS", layer.dli_fname, 1);
}

// ocl-icd, the loader that takes layers, ignores OCL_ICD_FILENAMES. A GPU that only this variable names would
// be missing, and the tests would pass on the CPU.
void register_named_drivers(const clkit::test::TemporaryFolder& vendors) {
  const char* const names = std::getenv("OCL_ICD_FILENAMES");
  if (!names || std::getenv("OCL_ICD_VENDORS")) return;
  std::error_code none_installed;
  std::filesystem::copy("/etc/OpenCL/vendors", vendors.path(), none_installed);
  std::istringstream list{names};
  int count = 0;
  for (std::string name; std::getline(list, name, ':');)
    vendors.write(std::to_string(count++) + ".icd", name + '\n');
  setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
}

}  // namespace

int main(int argc, char** argv) try {
  request_fault_layer();
  const clkit::test::TemporaryFolder vendors;
  register_named_drivers(vendors);
  const clkit::CLDevice device = clkit::best_device();
  std::cout << "device: " << device.name() << " (" << device.platform_name() << ")\n";
  if (!clkit::test::fault_layer_is_loaded()) {
    std::cerr
        << "The OpenCL loader ignored OPENCL_LAYERS, as CUDA's does. Put the libOpenCL.so.1 of ocl-icd 2.3, "
           "or of Khronos, first in LD_LIBRARY_PATH.\n";
    return EXIT_FAILURE;
  }
  if (clkit::test::poses_as_large_gpu() && device.type() == clkit::DeviceType::gpu &&
      device.compute_units() == clkit::test::large_gpu_compute_units) {
    std::cout << "posing as a large GPU\n";
  }
  return doctest::Context{argc, argv}.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
