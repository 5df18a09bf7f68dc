#include <clkit/cl.hpp>

#include <iostream>

#include "scale.cl.hpp"

int main() {
  const clkit::CLContext context = clkit::create_best_context();
  const clkit::CLQueue queue = context.create_queue();
  const auto buffer = context.create_buffer(clkit::Usage::input_output, std::vector<float>{2, 3});
  context.create_program(kernels::scale).kernel("scale")(queue, {2}, buffer, 2.0F);
  const std::vector<float> values = buffer.read(queue);
  std::cout << "buffers: " << values[0] << ' ' << values[1] << '\n';
}
