#include <clkit/clkit.hpp>

#include <iostream>

int main() {
  using namespace clkit;
  const CLQueue queue = create_best_context().create_queue();
  const auto buffer = queue.context().create_buffer(Usage::input_output, std::vector<float>{1, 2, 3, 4});
  const char* source = "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }";
  queue.context().create_program(source).kernel("twice")(queue, {4}, buffer);  // your kernel, checked

  const Tensor x = from_buffer(queue, buffer, {2, 2});  // no copy
  const auto loss = [](const Tensor& t) { return sum(t * t + 1); };
  std::cout << loss(x) << '\n' << jit(grad(loss))(x) << '\n';  // 124, then [[4, 8], [12, 16]]
}
