// Cases that exhaust or end their process. CMakeLists.txt runs each suite alone.

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <thread>

#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

/// Calls `allocate` until memory runs out, and returns what it got.
template <class Allocate>
auto allocate_all(const Allocate& allocate) {
  std::vector<decltype(allocate())> got;
  try {
    while (got.size() < 150) got.push_back(allocate());
    FAIL("memory has not run out, although the device has room for 128 blocks at most");
  } catch (const OutOfMemory& error) {
    MESSAGE(got.size(), " blocks, then: ", std::string{error.what()});
  }
  return got;
}

/// Fills the memory with buffers of `count` floats, and then with tensors. Returns the bytes that it reached.
std::size_t exhaust_and_recover(std::size_t count, const std::function<void()>& when_prepared) {
  const Device device = default_device();
  const CLContext context = device.context();
  const CLQueue queue = context.create_queue();
  const auto new_buffer = [&] { return context.create_buffer<float>(Usage::input_output, count); };
  const auto new_tensor = [&] { return full({count}, 2.0).eval(); };
  const Tensor earlier = new_tensor();
  CHECK(min(earlier).item<float>() + min((earlier * earlier).eval()).item<float>() ==
        6);  // builds the kernels
  device.trim();
  when_prepared();

  std::vector<CLBuffer<float>> buffers = allocate_all(new_buffer);
  const std::size_t reached = (buffers.size() + 1) * count * sizeof(float);
  REQUIRE(buffers.size() >= 4);
  const Tensor product = earlier * earlier;
  CHECK_THROWS_AS(product.eval(), OutOfMemory);
  for (const CLBuffer<float>& buffer : buffers) CHECK(buffer.read(queue, count - 1, 1) == Floats{0});
  buffers.resize(buffers.size() - 2);
  CHECK(min(product.eval()).item<float>() == 4);

  buffers.clear();
  std::vector<Tensor> tensors = allocate_all(new_tensor);
  REQUIRE(tensors.size() >= 2);
  tensors.pop_back();
  CHECK(device.stats().bytes_cached > 0);
  CHECK(new_buffer().read(queue, 0, 1) == Floats{0});
  CHECK(min(tensors.back()).item<float>() == 2);
  CHECK(min(earlier).item<float>() == 2);
  return reached;
}

TEST_CASE("a CPU device that runs out of address space recovers" * ON_REQUEST("ulimit")) {
  REQUIRE(default_device().cl_device().type() == DeviceType::cpu);
  constexpr std::size_t block = std::size_t{128} << 20U;
  // What `ulimit -v` sets, once it is known how much the driver needs for itself.
  exhaust_and_recover(block / sizeof(float), [] {
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    const rlim_t bytes = pages * getpagesize() + 4 * block + block * 3 / 4;
    const rlimit limit{bytes, bytes};
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
  });

  default_device().trim();
  const CLContext context = create_best_context();
  const auto build = [&] {
    return context.create_program("kernel void f(global int* x) { *x = 1; }", {.cache = DiskCache::off});
  };
  auto buffers = allocate_all([&] { return context.create_buffer<std::byte>(Usage::input, block); });
  CHECK_ERROR(build(), OutOfMemory, "compiler");
  buffers.clear();
  CHECK(build().kernel_names().size() == 1);
}

TEST_CASE("a GPU that is filled with ordinary buffers recovers" * ON_REQUEST("full_gpu")) {
  const CLDevice device = default_device().cl_device();
  if (!device.is_discrete()) {
    std::cout << "skipped: '" << device.name() << "' has no memory of its own to fill\n";
    return;
  }
  const std::size_t block = std::bit_floor(device.global_memory_size() / 64);
  const std::size_t reached = exhaust_and_recover(block / sizeof(float), [] {});
  MESSAGE("reached ", reached, " of ", device.global_memory_size(), " bytes");
  CHECK(reached > device.global_memory_size() / 10 * 8);
}

// Made before the driver is loaded, and so destroyed after its statics are.
Tensor tensor_in_static;
CLBuffer<float> buffer_in_static;
std::optional<Device> device_in_static;

/// Leaves kernels in two queues, one of which the driver has yet to compile, and handles in statics.
void leave_work_behind() {
  device_in_static = Device{create_best_context().create_queue()};
  static const Tensor x = ones({1 << 14}).eval();
  static const auto compiled = jit([](const Tensor& t) { return t * x + 1; });
  thread_local Tensor in_thread_local;
  for (int i = 0; i < 20; ++i) in_thread_local = compiled(x);
  tensor_in_static = in_thread_local + 1;
  buffer_in_static = to_buffer<float>(sin(ones({1 << 14}, *device_in_static)));
  device_in_static->queue().flush();
  CHECK(device_in_static->stats().kernels_launched == 1);
}

TEST_CASE("main returns with work queued and handles in statics" * ON_REQUEST("return")) {
  leave_work_behind();
}

TEST_CASE("a thread calls exit with work queued and handles in statics" * ON_REQUEST("exit")) {
  std::thread{[] {
    const Scope never_ends;
    leave_work_behind();
    std::cout << "exiting\n";
    std::exit(0);
  }}.join();
}

}  // namespace
}  // namespace clkit::test
