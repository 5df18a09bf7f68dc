// Running out of device memory, and going on. A limit stands in for a small device.

#include <clkit/clkit.hpp>

#include <deque>
#include <iostream>

using namespace clkit;

int main() try {
  const Device device = default_device();
  std::cout << "device: " << device.name() << '\n';
  const Shape mebibyte{512, 512};

  device.set_memory_limit(4 << 20);
  std::deque<Tensor> cache;
  for (int i = 0; i < 4; ++i) cache.push_back(full(mebibyte, 1.5).eval());

  const Tensor y = cache.back() * 2;  // takes no memory yet
  try {
    y.eval();
  } catch (const OutOfMemory& error) {
    std::cout << error.what() << '\n';
    cache.pop_front();
    y.eval();  // nothing was lost, so the same call now succeeds
  }
  std::cout << "recovered: " << y.to_vector<float>().front() << '\n';

  const PressureSubscription subscription = device.context().on_memory_pressure([&](std::size_t bytes) {
    std::cout << "dropping the cache for " << bytes << " bytes\n";
    cache.clear();
  });
  const Tensor z = (y * 2).eval();  // succeeds, after the callback

  const DeviceStats stats = device.stats();
  std::cout << "in use: " << stats.bytes_in_use << ", cached: " << stats.bytes_cached
            << ", peak: " << stats.peak_bytes << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
