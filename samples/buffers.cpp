// Typed buffers: allocation, ranges, slices and asynchronous transfers.

#include <clkit/cl.hpp>

#include <iostream>

using namespace clkit;

namespace {

void print(const char* label, const std::vector<float>& values) {
  std::cout << label << ':';
  for (const float value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

}  // namespace

int main() try {
  const CLContext context = create_best_context();
  const CLQueue queue = context.create_queue();
  std::cout << "device: " << queue.device().name() << '\n';

  const std::vector<float> values{0, 1, 2, 3, 4, 5, 6, 7};
  const auto copied = context.create_buffer<float>(Usage::input, values);
  const auto zeroed = context.create_buffer<float>(Usage::input_output, 8);

  const std::vector<float> part = copied.read(queue, 3, 2);  // 3 4
  zeroed.write(queue, 1, part);
  zeroed.slice(6, 2).fill(queue, 9);
  print("written", zeroed.read(queue));  // 0 3 4 0 0 0 9 9

  // The same eight values as two rows of four.
  const Rect right_half{.x = 2, .width = 2, .height = 2, .row_pitch = 4};
  print("rectangle", copied.read_rect(queue, right_half));  // 2 3 6 7

  const CLQueue second_queue = context.create_queue();
  const CLEvent copy_done = copied.copy_to(queue, zeroed);
  PendingRead<float> pending = zeroed.read_async(second_queue, 5, 3, copy_done);
  print("later", pending.get());  // 5 6 7

  try {
    print("outside", copied.read(queue, 6, 4));
  } catch (const RangeError& error) {
    std::cout << error.what() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
