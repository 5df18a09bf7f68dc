// Loading big-endian data, whatever the byte order of the host and of the device.

#include <clkit/cl.hpp>

#include <cstring>
#include <iostream>

using namespace clkit;

int main() try {
  const CLContext context = create_best_context();
  const CLQueue queue = context.create_queue();
  std::cout << "device: " << queue.device().name() << ", "
            << (context.byte_order() == std::endian::little ? "little" : "big") << "-endian\n";

  const std::array<std::uint8_t, 4> file{0x00, 0x2a, 0x01, 0x00};  // 42 and 256, big-endian
  std::array<std::int16_t, 2> as_read{};
  std::memcpy(as_read.data(), file.data(), file.size());

  const auto samples = context.create_buffer<std::int16_t>(Usage::input, 2);
  samples.write(queue, 0, as_read, std::endian::big);
  const std::vector<std::int16_t> values = samples.read(queue);  // 42 256
  std::cout << "values: " << values[0] << ' ' << values[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
