// Mapping a buffer into host memory, and lending the device memory of your own.

#include <clkit/cl.hpp>

#include <iostream>
#include <numeric>

using namespace clkit;

int main() try {
  const CLContext context = create_best_context();
  const CLQueue queue = context.create_queue();
  std::cout << "device: " << queue.device().name() << '\n';
  const CLKernel twice =
      context.create_program("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
          .kernel("twice");

  const auto buffer = context.create_host_buffer<int>(Usage::input_output, 100);
  {
    const Mapping<int> view = buffer.map(queue, MapFlags::write_discard);
    std::ranges::iota(view, 1);
  }  // Unmapped here.
  twice(queue, {100}, buffer);

  Mapping<int> view = buffer.map(queue, MapFlags::read);
  std::cout << "sum: " << std::accumulate(view.begin(), view.end(), 0) << '\n';  // 10100
  std::cout << "fallback: " << (view.is_fallback() ? "yes" : "no") << '\n';
  try {
    twice(queue, {100}, buffer);
  } catch (const Error& error) {
    std::cout << error.what() << '\n';
  }
  view.unmap();

  std::vector<int> mine{1, 2, 3};
  const auto lent = context.wrap_host_memory(Usage::input_output, std::span{mine});
  twice(queue, {3}, lent);
  lent.release();  // Waits for the kernel. Only now is `mine` sure to be 2 4 6.
  std::cout << "mine: " << mine[0] << ' ' << mine[1] << ' ' << mine[2] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
