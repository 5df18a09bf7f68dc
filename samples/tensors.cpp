// A tour of tensors: dtypes, fused expressions, memory shared with a buffer, and .npy files.

#include <clkit/clkit.hpp>

#include <iostream>

using namespace clkit;

namespace {

void basics() {
  const Tensor m = tensor<float>({1, 2, 3, 5, 6, 7}, {2, 3});
  const Tensor centred = m - mean(m, 0);  // broadcast along the rows
  std::cout << centred << '\n';
  const std::vector<float> sums = sum(m, -1).to_vector<float>();  // 6, 18
  const auto largest = max(m).item<float>();                      // 7
  std::cout << "sums: " << sums[0] << ' ' << sums[1] << ", largest: " << largest << '\n';
}

void promotion() {
  const Tensor bytes = tensor<std::uint8_t>({200, 100});
  const Tensor wrapped = bytes + 100;                      // uint8: 44, 200
  const Tensor wider = astype(bytes, DType::int32) + 100;  // int32: 300, 200
  const Tensor halved = bytes * 0.5;                       // float32: 100, 50
  for (const Tensor& each : {wrapped, wider, halved}) std::cout << each.dtype() << ": " << each << '\n';
}

void fusion(const Device& device) {
  const Tensor x = tensor<float>({2, 3});
  const std::size_t before = device.stats().kernels_launched;
  const Tensor fused = sum(x * x + 1);  // one pass over x
  const Tensor named = x * x + 1;       // stored once, however often it is used
  const Tensor unfused = sum(named);
  device.synchronize();
  std::cout << "launches: " << device.stats().kernels_launched - before << " for " << fused << " and "
            << unfused << '\n';
}

void sharing(const CLContext& context) {
  const CLQueue queue = context.create_queue();
  const auto buffer = context.create_buffer(Usage::input_output, std::vector<float>{2, 3});
  const Tensor x = from_buffer(queue, buffer);
  const Tensor y = x * x + 1;  // queued by the end of this line
  buffer.fill(queue, 0);       // changes x, and not y
  const CLBuffer<float> result = to_buffer<float>(y);
  std::cout << "shared: " << x << ' ' << result.read(queue)[1] << '\n';
}

void files(const std::filesystem::path& path) {
  save_npy(path, tensor<std::int16_t>({1, 2, 3}));
  const Tensor loaded = load_npy(path);
  std::cout << "loaded: " << loaded.dtype() << loaded.shape() << '\n';
}

}  // namespace

int main() try {
  const Device device = default_device();
  std::cout << "device: " << device.name() << '\n';
  basics();
  promotion();
  fusion(device);
  sharing(device.context());
  files("tensors_sample.npy");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
