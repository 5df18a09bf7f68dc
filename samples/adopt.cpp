// Using clkit inside an application that has its own context, queue and buffers.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <clkit/interop/opencl_hpp.hpp>

#include <iostream>

namespace {

// One step of the application, moved to clkit. Nothing is copied, and the application's objects outlive it.
void add_offset(const cl::CommandQueue& app_queue, const cl::Buffer& app_buffer, float offset) {
  const clkit::CLQueue queue = clkit::CLQueue::adopt(app_queue());  // From a C handle,
  const auto values = clkit::from_hpp<float>(app_buffer);           // or from the C++ bindings.
  const clkit::CLProgram program = queue.context().create_program(
      "kernel void add(global float* x, float offset) { x[get_global_id(0)] += offset; }");
  program.kernel("add").launch(queue, {values.size()}, values, offset);
}

}  // namespace

int main() try {
  const cl::Device device = clkit::to_hpp(clkit::best_device());
  std::cout << "device: " << device.getInfo<CL_DEVICE_NAME>() << '\n';
  const cl::Context context{device};
  const cl::CommandQueue queue{context, device};
  std::vector<float> values{1, 2, 3};
  const cl::Buffer buffer{queue, values.begin(), values.end(), false};

  add_offset(queue, buffer, 0.5F);

  cl::copy(queue, buffer, values.begin(), values.end());
  std::cout << "values: " << values[0] << ' ' << values[1] << ' ' << values[2] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
