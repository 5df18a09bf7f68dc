// Building a program, and calling its kernels like functions.

#include <clkit/cl.hpp>

#include <iostream>

using namespace clkit;

constexpr std::string_view source = R"(
  kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }

  kernel void sum_groups(global const float* x, global float* sums, local float* shared) {
    const int i = get_local_id(0);
    shared[i] = x[get_global_id(0)];
    for (int step = GROUP / 2; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i < step) shared[i] += shared[i + step];
    }
    if (i == 0) sums[get_group_id(0)] = shared[0];
  })";

int main() try {
  const CLContext context = create_best_context();
  const CLQueue queue = context.create_queue();
  std::cout << "device: " << queue.device().name() << '\n';
  const auto x = context.create_buffer(Usage::input_output, std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
  const auto sums = context.create_buffer<float>(Usage::output, 2);

  const CLProgram program = context.create_program(source, {.macros = {{"GROUP", "4"}}});
  const CLKernel scale = program.kernel("scale");
  const CLKernel sum_groups = program.kernel("sum_groups");

  scale.launch(queue, {8}, x, 10);  // The int becomes a float.
  const CLEvent done = sum_groups(queue, {{8}, {4}}, x, sums, LocalMemory<float>{4});
  const std::vector<float> result = sums.read(queue, done);  // 100 260
  std::cout << "sums: " << result[0] << ' ' << result[1] << '\n';

  try {
    scale(queue, {8}, x.as<int>(), 10);
  } catch (const TypeError& error) {
    std::cout << error.what() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
